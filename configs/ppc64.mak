# The devices built into qemu-system-ppc64

include ../tracebed-common.mak

CONFIG_POWERNV=y
CONFIG_PNV_IMC=y
CONFIG_I2C=y
CONFIG_PCI_BRIDGE=y
# The IPMI interface refers to it.
CONFIG_ACPI=y
