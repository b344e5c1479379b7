ppc_ss.add(files(
))
