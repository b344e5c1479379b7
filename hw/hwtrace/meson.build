system_ss.add(files(
  'determinism.c',
  'exit.c',
  'fault-device.c',
  'fault.c',
  'misuse.c',
))
system_ss.add(when: 'CONFIG_FSDEV_9P', if_true: files('share.c'))
