# IMC's tests, on bare metal and under Linux, and its half of "make demo".
# SPDX-License-Identifier: GPL-2.0-or-later

TESTS += tests/imc/baremetal-test.sh

IMC_PROGRAMS := trace counters threads
CHECK_NEEDS += $(IMC_PROGRAMS:%=build/baremetal/ppc64/imc-%.bin)
$(foreach name,$(IMC_PROGRAMS),$(call baremetal-program,ppc64,imc-$(name), \
	tests/imc/$(name).c tests/imc/workloads.S))

TESTS += $(addprefix tests/imc/,firmware-test.sh power9-test.sh power10-test.sh)
SLOW_TESTS += tests/imc/topology-test.sh

IMC_DEMO_PROGRAM := build/guest/ppc64el/guest-driver/linux/demo/split
CHECK_NEEDS += $(IMC_DEMO_PROGRAM) \
	$(patsubst %.c,build/guest/ppc64el/%,$(wildcard tests/imc/programs/*.c))

DEMOS += demo-imc
.PHONY: demo-imc
demo-imc: qemu-ppc64 tracebed guest-ppc64el $(IMC_DEMO_PROGRAM)
	@mkdir -p build/demo
	@cd build/demo && $(CURDIR)/guest-driver/linux/demo/imc.sh
