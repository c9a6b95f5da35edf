project('dpa_file_digest', 'c', default_options: ['warning_level=2', 'optimization=2'])
add_project_arguments('-DDOCA_ALLOW_EXPERIMENTAL_API', language: 'c')

dpa = dependency('doca-dpa')
dpacc = find_program(dpa.get_variable('prefix') / 'tools/dpacc')

# The second program is the first with one planted bug.
foreach suffix, flags : {'': '-O2', '_buggy': '-O2 -DPLANT_BUG'}
  kernels = custom_target(input: 'device.c', output: 'kernels' + suffix + '.a', depend_files: 'digest.h',
    command: [dpacc, '@INPUT@', '-o', '@OUTPUT@', '-hostcc=cc', '--app-name=sample_app',
              '--devicecc-options=' + flags])
  executable('doca_dpa_file_digest' + suffix, 'host.c', kernels, dependencies: dpa)
endforeach
