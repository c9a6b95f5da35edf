project('dpa_kv_server', 'c', default_options: ['warning_level=2'])
add_project_arguments('-DDOCA_ALLOW_EXPERIMENTAL_API', language: 'c')

dpa = dependency('doca-dpa')
dpacc = find_program(dpa.get_variable('prefix') / 'tools/dpacc')
kernels = custom_target(input: 'device.c', output: 'kernels.a', depend_files: ['protocol.h'],
  command: [dpacc, '@INPUT@', '-o', '@OUTPUT@', '-hostcc=cc', '--app-name=sample_app'])
executable('doca_dpa_kv_server', 'host.c', kernels,
  dependencies: [dpa, dependency('doca-verbs'), dependency('libibverbs')])
executable('kv_client', 'client.c', dependencies: dependency('libibverbs'))
