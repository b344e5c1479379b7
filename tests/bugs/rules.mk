# "make bugs": real driver bugs put back, and accesses left out of the drivers, that
# the guest tests must catch. BUGS names commits, to try those alone.
# SPDX-License-Identifier: GPL-2.0-or-later

.PHONY: bugs
bugs: check-needs
	@tests/bugs/bugs.sh $(BUGS)
	$(if $(BUGS),,@tests/bugs/omissions.sh)
