# What "tracebed test" needs of the build. Its other folders add to the list.
# SPDX-License-Identifier: GPL-2.0-or-later

suite-programs = $(addprefix build/guest/$1/suite/programs/,$2)

SUITE_FILES += $(TEST_BOARDS) \
	$(call suite-programs,arm64,collatz laps memory poke self-count spin steady) \
	$(call suite-programs,arm64,stm-write walk windows) \
	$(call suite-programs,armhf,collatz laps poke steady walk) \
	$(call suite-programs,ppc64el,counted laps open-events) \
	build/guest/arm64/guest-driver/linux/demo/kvm-loops \
	build/guest/ppc64el/guest-driver/linux/demo/split

build/guest/%/suite/programs/laps: GUEST_CFLAGS += -nostdlib
build/guest/ppc64el/suite/programs/counted: GUEST_CFLAGS += -nostdlib
