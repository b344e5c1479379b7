system_ss.add(when: 'CONFIG_CORESIGHT', if_true: files(
))
