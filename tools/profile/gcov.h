/*
 * Making good what Debian's create_gcov writes
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TOOLS_PROFILE_GCOV_H
#define TOOLS_PROFILE_GCOV_H

#include <glib.h>

/*
 * Take @profile, and return it as GCC 12 and later read it, or NULL if it has
 * no function. Any other kind of file comes back as it is.
 */
GBytes *gcov_mend(GBytes *profile);

#endif
