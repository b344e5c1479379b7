# Each NAME-test.c here is a Check program. It is linked with the protocol
# encoders, the caches, the other sources in this folder, glib and OpenCSD.
# SPDX-License-Identifier: GPL-2.0-or-later

CHECK_PACKAGES += check libopencsd-dev

UNIT_MAINS := $(wildcard tests/unit/*-test.c)
UNIT_TESTS := $(patsubst %.c,build/%,$(UNIT_MAINS))
UNIT_OBJECTS := $(patsubst %.c,build/obj/unit/%.o,$(notdir \
	$(wildcard lib/caches/*.c lib/protocol/*.c) \
	$(filter-out $(UNIT_MAINS),$(wildcard tests/unit/*.c))))
UNIT_CFLAGS = $(CFLAGS) $(WARNINGS) -D_GNU_SOURCE -I. \
	-fsanitize=address,undefined -fno-sanitize-recover=all

CHECK_NEEDS += $(UNIT_TESTS)

define compile-unit
@mkdir -p $(@D)
$(CC) $(UNIT_CFLAGS) $$(pkg-config --cflags check glib-2.0) -MMD -MP \
	-c $< -o $@
endef

build/obj/unit/%.o: tests/unit/%.c | check-packages
	$(compile-unit)

build/obj/unit/%.o: lib/protocol/%.c | check-packages
	$(compile-unit)

build/obj/unit/%.o: lib/caches/%.c | check-packages
	$(compile-unit)

$(UNIT_TESTS): build/tests/unit/%: build/obj/unit/%.o $(UNIT_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(UNIT_CFLAGS) $^ $$(pkg-config --libs check glib-2.0) \
		-lopencsd_c_api -lopencsd -o $@

build/tests/unit/events-test: $(patsubst %,build/obj/tool/lib/decode/%.o,packets streams unit)
