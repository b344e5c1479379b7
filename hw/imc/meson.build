specific_ss.add(when: 'CONFIG_PNV_IMC', if_true: [files(
  'catalog-check.c',
  'catalog.c',
  'core.c',
  'counters.c',
  'machine.c',
  'model.c',
  'nest.c',
  'pnor.c',
  'ram.c',
  'sampler.c',
  'thread.c',
), fdt, dependency('liblzma')])
