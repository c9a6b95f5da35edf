project('doca_pcc', 'c', default_options: ['warning_level=2'])
add_project_arguments('-DDOCA_ALLOW_EXPERIMENTAL_API', language: 'c')

pcc = dependency('doca-pcc')
dpacc = find_program(pcc.get_variable('prefix') / 'tools/dpacc')
apps = []
foreach name, source : {'dcqcn': 'dcqcn/device.c', 'rtt': 'rtt/device.c', 'timely': 'timely/device.c',
                        'hpcc': 'hpcc/device.c', 'hpcc_notification': 'hpcc/notification.c'}
  library = name == 'hpcc_notification' ? 'doca_pcc_np_dev' : 'doca_pcc_dev'
  apps += custom_target(input: source, output: name + '.a',
    command: [dpacc, '@INPUT@', '-o', '@OUTPUT@', '-hostcc=cc', '--app-name=' + name + '_app',
              '-device-libs=-l' + library])
endforeach
executable('doca_pcc_run', 'host.c', apps, dependencies: [pcc, dependency('doca-dpa')])
