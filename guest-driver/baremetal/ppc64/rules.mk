# PowerNV, in place of skiboot: NAME.bin is for QEMU's -bios.
# SPDX-License-Identifier: GPL-2.0-or-later

CHECK_PACKAGES += gcc-powerpc64le-linux-gnu

ppc64_CC := powerpc64le-linux-gnu-gcc -mbig-endian -mabi=elfv2 -mcpu=power9 \
	-msoft-float -mno-altivec -mno-vsx -Wl,--no-warn-rwx-segments
ppc64_SCRIPT := $(BAREMETAL)/ppc64/link.ld
ppc64_SOURCES := $(call baremetal-sources,lib ppc64 imc)

build/baremetal/ppc64/%.bin: build/baremetal/ppc64/%.elf
	powerpc64le-linux-gnu-objcopy -O binary $< $@
