project('udp_echo', 'c', default_options: ['warning_level=2'])

flexio = dependency('libflexio')
dpacc = find_program(flexio.get_variable('prefix') / 'tools/dpacc')
kernels = custom_target(input: 'device.c', output: 'kernels.a',
  depend_files: ['echo.h', '../common/rings.h', '../common/rings_device.h'],
  command: [dpacc, '@INPUT@', '-o', '@OUTPUT@', '-hostcc=cc', '--app-name=sample_app'])
executable('flexio_udp_echo', 'host.c', kernels,
  dependencies: [flexio, dependency('libibverbs'), dependency('libmlx5')])
