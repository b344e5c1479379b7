/*
 * Making perf take the guest's vDSO for a recording that does not name it
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TOOLS_DECODE_RECORDING_VDSO_H
#define TOOLS_DECODE_RECORDING_VDSO_H

#include "tools/decode/recording.h"

/*
 * If @recording needs it, make @copy: the same with the build ID of the
 * file @vdso, which @recording gains too. Warns if it cannot.
 */
bool recording_copy_with_vdso(Recording *recording, const char *vdso,
                              const char *copy);

#endif
