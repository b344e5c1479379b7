/*
 * The guest's network, which is QEMU's user networking
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TOOLS_LINUX_NETWORK_H
#define TOOLS_LINUX_NETWORK_H

#include <glib.h>

#define NETDEV_ID "net"

/*
 * The value for -netdev, with each PORT[:GUEST-PORT] of @forwards, which may be
 * NULL. Dies if one is bad or taken.
 */
char *network_backend(GStrv forwards);

#endif
