# IMC's tests, on bare metal and under Linux.
# SPDX-License-Identifier: GPL-2.0-or-later

TESTS += tests/imc/baremetal-test.sh

IMC_PROGRAMS := trace counters threads branches misuse
CHECK_NEEDS += $(IMC_PROGRAMS:%=build/baremetal/ppc64/imc-%.bin)
$(foreach name,$(IMC_PROGRAMS),$(call baremetal-program,ppc64,imc-$(name), \
	tests/imc/$(name).c tests/imc/workloads.S))

TESTS += $(addprefix tests/imc/,firmware-test.sh power9-test.sh power10-test.sh)
TESTS += $(if $(filter latest,$(QEMU)),tests/imc/power11-test.sh)
SLOW_TESTS += tests/imc/driver-test.sh tests/imc/topology-test.sh

CHECK_NEEDS += \
	$(addprefix build/guest/ppc64el/,$(basename $(wildcard tests/imc/programs/*)))

build/guest/ppc64el/tests/imc/programs/counted: GUEST_CFLAGS += -nostdlib
