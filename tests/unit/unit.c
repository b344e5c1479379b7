/*
 * What the Check programs share
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <sanitizer/asan_interface.h>
#include <stdlib.h>

#include "tests/unit/unit.h"

#define TIMEOUT_SECONDS 300

/* The encoders allocate nothing, and OpenCSD's leaks are not ours to find. */
const char *__asan_default_options(void)
{
    return "detect_leaks=0";
}

int unit_run(TCase *tests)
{
    Suite *suite = suite_create("unit");
    SRunner *runner = srunner_create(suite);
    int failures;

    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    suite_add_tcase(suite, tests);
    srunner_run_all(runner, CK_ENV);
    failures = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

void unit_decode(dcd_tree_handle_t tree, const uint8_t *trace, size_t size)
{
    uint32_t used = 0;

    ck_assert_int_eq(ocsd_dt_process_data(tree, OCSD_OP_DATA, 0, size, trace,
                                          &used), OCSD_RESP_CONT);
    ck_assert_uint_eq(used, size);
    ck_assert_int_eq(ocsd_dt_process_data(tree, OCSD_OP_EOT, 0, 0, NULL, NULL),
                     OCSD_RESP_CONT);
}
