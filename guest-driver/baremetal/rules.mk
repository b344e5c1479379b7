# Freestanding guest programs; README.md shows how to add one.
# SPDX-License-Identifier: GPL-2.0-or-later

CHECK_PACKAGES += gcc-aarch64-linux-gnu gcc-arm-linux-gnueabihf

BAREMETAL := guest-driver/baremetal
BAREMETAL_CFLAGS := -O2 -g $(WARNINGS) -ffreestanding -fno-pie \
	-fno-stack-protector -fno-asynchronous-unwind-tables \
	-fno-tree-loop-distribute-patterns -I$(BAREMETAL) -I.
BAREMETAL_LDFLAGS := -nostdlib -static -no-pie \
	-Wl,--build-id=none,-z,noexecstack,-z,max-page-size=4096

# $(call baremetal-objects,ARCH,SOURCES)
baremetal-objects = $(patsubst %,build/obj/baremetal-$1/%.o, \
	$(subst /,+,$(basename $2)))

# $(call baremetal-compile,ARCH,SOURCE)
define baremetal-compile
ifndef baremetal-has-rule-$1-$2
baremetal-has-rule-$1-$2 := yes
$(call baremetal-objects,$1,$2): $2 | check-packages
	@mkdir -p $$(@D)
	$$($1_CC) $$(BAREMETAL_CFLAGS) -MMD -MP -c $$< -o $$@
endif
endef

# $(call baremetal-link,ARCH,NAME,SOURCES)
define baremetal-link
CHECK_NEEDS += build/baremetal/$1/$2.elf
build/baremetal/$1/$2.elf: $(call baremetal-objects,$1,$3) $($1_SCRIPT)
	@mkdir -p $$(@D)
	$$($1_CC) $$(BAREMETAL_LDFLAGS) -T $($1_SCRIPT) \
		$$(filter %.o,$$^) -lgcc -o $$@
endef

# $(call baremetal-program,ARCH,NAME,SOURCES) makes build/baremetal/ARCH/NAME.elf
# An architecture defines ARCH_CC, ARCH_SCRIPT and ARCH_SOURCES.
baremetal-program = \
	$(foreach source,$3 $($1_SOURCES), \
		$(eval $(call baremetal-compile,$1,$(source)))) \
	$(eval $(call baremetal-link,$1,$2,$3 $($1_SOURCES)))

baremetal-sources = $(wildcard $(foreach dir,$1,$(BAREMETAL)/$(dir)/*.[cS]))

a64_CC := aarch64-linux-gnu-gcc -mgeneral-regs-only -mstrict-align \
	-mno-outline-atomics -mbranch-protection=none -I$(BAREMETAL)/a64
a64_SCRIPT := $(BAREMETAL)/arm/link.ld
a64_SOURCES := $(call baremetal-sources,lib arm a64 coresight)

a32_CC := arm-linux-gnueabihf-gcc -mcpu=cortex-a15 -mthumb \
	-mgeneral-regs-only -I$(BAREMETAL)/a32
a32_SCRIPT := $(BAREMETAL)/arm/link.ld
a32_SOURCES := $(call baremetal-sources,lib arm a32 coresight)

include $(wildcard $(BAREMETAL)/*/rules.mk)
