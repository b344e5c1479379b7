# "make bugs": real driver bugs, put back, that the guest tests must catch.
# BUGS names commits to choose some.
# SPDX-License-Identifier: GPL-2.0-or-later

.PHONY: bugs
bugs: check-needs
	@tests/bugs/bugs.sh $(BUGS)
