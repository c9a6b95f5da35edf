project('@NAME@', 'c', default_options: ['warning_level=2'])
add_project_arguments('-DDOCA_ALLOW_EXPERIMENTAL_API', language: 'c')

pcc = dependency('doca-pcc')
dpacc = find_program(pcc.get_variable('prefix') / 'tools/dpacc')
algorithm = custom_target(input: 'device.c', output: 'algorithm.a',
  command: [dpacc, '@INPUT@', '-o', '@OUTPUT@', '-hostcc=gcc', '-mcpu=nv-dpa-bf3', '-flto',
            '--app-name=algorithm_app', '-I' + pcc.get_variable('includedir'),
            '-device-libs=-L' + pcc.get_variable('libdir') + ' -ldoca_pcc_dev'])
executable('@NAME@', 'host.c', algorithm, dependencies: [pcc, dependency('libflexio')])

softdpa = find_program('softdpa', required: false)
if softdpa.found()
  test('incast', find_program('python3'), timeout: 300,
    args: [files('incast.py'), softdpa.full_path(), algorithm])
endif
