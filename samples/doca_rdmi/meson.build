project('doca_rdmi', 'c', default_options: ['warning_level=2'])
add_project_arguments('-DDOCA_ALLOW_EXPERIMENTAL_API', language: 'c')

rdmi = dependency('doca-rdmi')
dpacc = find_program(rdmi.get_variable('prefix') / 'tools/dpacc')
kernels = custom_target(input: 'rdmi_initiator/device.c', output: 'kernels.a',
  depend_files: ['rdmi_initiator/state.h', 'common/protocol.h'],
  command: [dpacc, '@INPUT@', '-o', '@OUTPUT@', '-hostcc=cc', '--app-name=sample_app'])
executable('doca_rdmi_initiator', 'rdmi_initiator/host.c', kernels, dependencies: rdmi)

executable('rdma_responder', 'rdma_responder/host.c',
  dependencies: [dependency('doca-rdma'), dependency('doca-dpa')])
executable('verbs_responder', 'verbs_responder/host.c', dependencies: dependency('libibverbs'))
