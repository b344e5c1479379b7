system_ss.add(when: 'CONFIG_CORESIGHT', if_true: files(
))

system_ss.add(when: 'CONFIG_CORESIGHT', if_true: [fdt, files(
  'topology/check.c',
  'topology/generate.c',
  'topology/graph.c',
  'topology/identify.c',
  'topology/import-board.c',
  'topology/import-cti.c',
  'topology/import-links.c',
  'topology/import.c',
  'topology/kinds.c',
  'topology/place.c',
  'topology/tree.c',
  'topology-devices.c',
  'topology-fdt.c',
  'topology-monitor.c',
  'topology-triggers.c',
  'topology-virt.c',
)], if_false: files('topology-monitor-stub.c'))
