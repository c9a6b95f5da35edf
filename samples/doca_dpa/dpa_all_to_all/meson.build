project('dpa_all_to_all', 'c', default_options: ['warning_level=2'])
add_project_arguments('-DDOCA_ALLOW_EXPERIMENTAL_API', language: 'c')

dpa = dependency('doca-dpa')
dpacc = find_program(dpa.get_variable('prefix') / 'tools/dpacc')
kernels = custom_target(input: 'device.c', output: 'kernels.a', depend_files: ['plan.h'],
  command: [dpacc, '@INPUT@', '-o', '@OUTPUT@', '-hostcc=cc', '--app-name=sample_app'])
executable('doca_dpa_all_to_all', 'host.c', kernels,
  dependencies: [dpa, dependency('doca-rdma'), dependency('mpi', language: 'c')])
