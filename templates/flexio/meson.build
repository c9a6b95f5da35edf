project('@NAME@', 'c', default_options: ['warning_level=2'])

flexio = dependency('libflexio')
dpacc = find_program('dpacc', '/opt/mellanox/doca/tools/dpacc')
kernels = custom_target(input: 'device.c', output: 'kernels.a',
  command: [dpacc, '@INPUT@', '-o', '@OUTPUT@', '-hostcc=gcc', '-mcpu=nv-dpa-bf3',
            '--app-name=kernels_app'])

program = executable('@NAME@', 'host.c', kernels,
  dependencies: [flexio, dependency('libibverbs'), dependency('libmlx5')])
test('sum', program)
