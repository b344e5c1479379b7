ppc_ss.add(files(
  'countdown.c',
))
