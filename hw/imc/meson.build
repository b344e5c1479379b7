specific_ss.add(when: 'CONFIG_PNV_IMC', if_true: files(
))
