# The kernels become a shared library, which count_lines.py loads.
project('python', 'c')

dpa = dependency('doca-dpa')
dpacc = find_program(dpa.get_variable('prefix') / 'tools/dpacc')
kernels = custom_target(input: 'device.c', output: 'kernels.a',
  command: [dpacc, '@INPUT@', '-o', '@OUTPUT@', '-hostcc=cc', '-hostcc-options=-fPIC',
            '--app-name=sample_app'])
shared_library('kernels', link_whole: kernels, dependencies: dpa)
