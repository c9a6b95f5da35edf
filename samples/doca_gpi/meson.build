# Each sample is built for CPU threads and, wherever nvcc is found, as NAME_cuda for a GPU.
project('doca_gpi', 'cpp', default_options: ['warning_level=2', 'cpp_std=c++17'])
add_project_arguments('-DDOCA_ALLOW_EXPERIMENTAL_API', language: 'cpp')

gpi = dependency('doca-gpi')
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: false)
cudart = dependency('', required: false)
if nvcc.found()
  # nvcc may be a link or a script, far from its toolkit, so we ask it where it would link from.
  cuda_folders = []
  foreach word : run_command(nvcc, '--dryrun', 'any.o', check: false).stderr().split('"')
    if word.startswith('-L/')
      cuda_folders += word.substring(2)
    endif
  endforeach
  cudart = meson.get_compiler('cpp').find_library('cudart_static', dirs: cuda_folders, required: false)
endif

foreach name : ['gpi_write_read', 'gpi_all_reduce']
  executable('doca_' + name, name / 'main.cpp',
    dependencies: [gpi, dependency('doca-rdma'), dependency('threads')])
  if cudart.found()
    kernels = custom_target(input: name / 'main.cpp', output: name + '.o', depfile: name + '.d',
      command: [nvcc, '-x', 'cu', '-std=c++17', '-arch=sm_80', '-DDOCA_ALLOW_EXPERIMENTAL_API',
                '-I', gpi.get_variable('includedir'), '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'])
    executable('doca_' + name + '_cuda', kernels, link_language: 'cpp',
      dependencies: [gpi, dependency('doca-rdma'), dependency('threads'), cudart])
  endif
endforeach
