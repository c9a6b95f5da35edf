# Each sample is built for CPU threads and, wherever nvcc is found, as NAME_cuda for a GPU.
project('doca_gpi', 'cpp', default_options: ['warning_level=2', 'cpp_std=c++17'])
add_project_arguments('-DDOCA_ALLOW_EXPERIMENTAL_API', language: 'cpp')

gpi = dependency('doca-gpi')
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: false)

foreach name : ['gpi_write_read', 'gpi_all_reduce']
  executable('doca_' + name, name / 'main.cpp',
    dependencies: [gpi, dependency('doca-rdma'), dependency('threads')])
  if nvcc.found()
    kernels = custom_target(input: name / 'main.cpp', output: name + '.o', depfile: name + '.d',
      command: [nvcc, '-x', 'cu', '-std=c++17', '-arch=sm_80', '-DDOCA_ALLOW_EXPERIMENTAL_API',
                '-I', gpi.get_variable('includedir'), '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'])
    cuda_home = import('fs').parent(nvcc.full_path()) / '..'
    cudart = meson.get_compiler('cpp').find_library('cudart_static', dirs: cuda_home / 'lib64')
    executable('doca_' + name + '_cuda', kernels, link_language: 'cpp',
      dependencies: [gpi, dependency('doca-rdma'), dependency('threads'), cudart])
  endif
endforeach
