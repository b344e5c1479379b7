arm_ss.add(files(
))
