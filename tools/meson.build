up = []
foreach part : get_option('bindir').split('/')
  up += '..'
endforeach
command = static_library('command', 'command.c', 'mpi_loader.c', 'output.c', 'own_files.c',
  'shell_words.c',
  c_args: '-DLIBDIR_FROM_BINDIR="@0@"'.format('/'.join(up) / get_option('libdir')),
  dependencies: [analysis_dep, dependency('dl')],
)
command_dep = declare_dependency(link_with: command, dependencies: analysis_dep)

commands = []
commands += executable('trace-merge', 'trace_merge.c', 'launch.c',
  dependencies: command_dep,
  install: true,
)
foreach family, library : mpi_families
  shared_module('merge-' + family, 'mpi_bridge_module.c',
    include_directories: root,
    dependencies: library,
    install: true,
  )
endforeach
commands += executable('trace-stats', 'trace_stats.c', 'extensions.c', 'several_runs.c',
  dependencies: [command_dep, script_dep],
  install: true,
)
commands += executable('trace-report', 'trace_report.c', 'extensions.c', 'several_runs.c',
  dependencies: [command_dep, script_dep, report_dep],
  install: true,
)
commands += executable('trace-export', 'trace_export.c', dependencies: command_dep, install: true)
commands += executable('trace-check', 'trace_check.c', dependencies: command_dep, install: true)
commands += executable('trace-source', 'trace_source.c', 'source_notes.c',
  dependencies: command_dep,
  install: true,
)
if has_loops
  commands += executable('trace-cqa', 'trace_cqa.c', dependencies: command_dep, install: true)
endif

if mpi_families.keys().length() > 0
  commands += executable('trace-run', 'trace_run.c', '../collector/settings.c', '../collector/warn.c',
    'run/checking.c', 'run/child.c', 'run/doctor.c',
    'run/experiment.c', 'run/job.c', 'run/journal.c',
    'run/launcher.c', 'run/no_recording.c', 'run/program_file.c', 'run/study.c',
    dependencies: [command_dep, dependency('libelf'), dependency('dl')],
    install: true,
  )
endif
