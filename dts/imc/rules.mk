# The IMC catalogs. QEMU finds them among its firmware.
# SPDX-License-Identifier: GPL-2.0-or-later

# hw/imc compresses a catalog for skiboot.
BUILD_PACKAGES += liblzma-dev

IMC_CATALOGS := $(patsubst dts/imc/%.dts,build/share/tracebed/imc-%.dtb, \
	$(wildcard dts/imc/*.dts))

qemu qemu-ppc64: $(IMC_CATALOGS)

# As in IBM's catalogs, the core and thread units have the same address.
build/share/tracebed/imc-%.dtb: dts/imc/%.dts dts/imc/units.dtsi | build-packages
	@mkdir -p $(@D)
	dtc -I dts -O dtb -W no-unique_unit_address -o $@ $<
