# "make install"; see docs/install.md.
# SPDX-License-Identifier: GPL-2.0-or-later

PREFIX ?= /usr/local
# In the environment, a path needs no quoting.
export PREFIX DESTDIR

CHECK_PACKAGES += man-db
TESTS += packaging/help-test.sh

.PHONY: install uninstall

install: all
	@packaging/install.sh

uninstall:
	@packaging/install.sh --uninstall
