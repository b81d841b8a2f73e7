command = static_library('command', 'command.c', 'output.c', dependencies: analysis_dep)
command_dep = declare_dependency(link_with: command, dependencies: analysis_dep)

trace_merge = executable('trace-merge', 'trace_merge.c', 'launch_plain.c',
  dependencies: command_dep,
  install: true,
)
foreach family, library : mpi_families
  executable('trace-merge-' + family, 'trace_merge.c', 'launch_mpi.c',
    dependencies: [command_dep, library],
    install: true,
  )
endforeach
trace_stats = executable('trace-stats', 'trace_stats.c', 'extensions.c', 'several_runs.c',
  dependencies: [command_dep, script_dep],
  install: true,
)
executable('trace-report', 'trace_report.c', 'extensions.c', 'several_runs.c',
  dependencies: [command_dep, script_dep, report_dep],
  install: true,
)
trace_export = executable('trace-export', 'trace_export.c', dependencies: command_dep, install: true)
if has_loops
  executable('trace-cqa', 'trace_cqa.c', dependencies: command_dep, install: true)
endif
