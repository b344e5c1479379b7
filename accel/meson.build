specific_ss.add(when: 'CONFIG_TCG', if_true: files(
  'io-flag.c',
  'next-block.c',
  'tlb-gather.c',
))
