project('@NAME@', 'c', default_options: ['warning_level=2'])
add_project_arguments('-DDOCA_ALLOW_EXPERIMENTAL_API', language: 'c')

dpa = dependency('doca-dpa')
dpacc = find_program(dpa.get_variable('prefix') / 'tools/dpacc')
kernels = custom_target(input: 'device.c', output: 'kernels.a',
  command: [dpacc, '@INPUT@', '-o', '@OUTPUT@', '-hostcc=gcc', '-mcpu=nv-dpa-bf3', '-flto',
            '--app-name=kernels_app', '-I' + dpa.get_variable('includedir'),
            '-device-libs=-L' + dpa.get_variable('libdir') + ' -ldoca_dpa_dev -ldoca_dpa_dev_comm'])

program = executable('@NAME@', 'host.c', kernels, dependencies: [dpa, dependency('libflexio')])
test('squares', program)
