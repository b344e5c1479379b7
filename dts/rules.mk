# A board is one .dts: here for users, and in tests/boards for the tests.
# SPDX-License-Identifier: GPL-2.0-or-later

# Those that only one QEMU has are in a folder of its name.
vpath %.dts dts dts/$(QEMU)
BOARDS := $(patsubst %.dts,build/share/tracebed/boards/%.dtb, \
	$(notdir $(wildcard dts/*.dts dts/$(QEMU)/*.dts)))
TEST_BOARDS := $(patsubst %.dts,build/%.dtb,$(wildcard tests/boards/*.dts))

PRODUCTS += $(BOARDS)
CHECK_NEEDS += $(TEST_BOARDS)

define compile-board
@mkdir -p $(@D)
dtc -I dts -O dtb -o $@ $<
endef

$(BOARDS): build/share/tracebed/boards/%.dtb: %.dts | build-packages
	$(compile-board)

$(TEST_BOARDS): build/%.dtb: %.dts | build-packages
	$(compile-board)

$(filter build/share/tracebed/boards/juno-%,$(BOARDS)): dts/juno.dts
build/tests/boards/juno-filtered.dtb build/tests/boards/juno-el2.dtb: dts/juno.dts
build/share/tracebed/boards/v9.dtb build/tests/boards/n2-cti.dtb: dts/n2.dts
build/tests/boards/tc2-cp14.dtb: dts/tc2.dts
