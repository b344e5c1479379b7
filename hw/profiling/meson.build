specific_ss.add(when: 'CONFIG_CORESIGHT', if_true: files(
  'brbe-registers.c',
  'brbe.c',
  'spe-buffer.c',
  'spe-registers.c',
  'spe.c',
))
