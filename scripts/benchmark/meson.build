if mpi.found()
  executable('calls', 'calls.c', dependencies: mpi)
  if openmp.found()
    executable('regions', 'regions.c', dependencies: [mpi, openmp])
  endif
endif

if host_machine.cpu_family() == 'x86_64'
  executable('time-loops', 'kernels/time_loops.c', dependencies: [maths, cc.find_library('dl')],
    override_options: 'b_sanitize=none')
endif

if gtk.found()
  executable('empty-window', 'empty_window.c', dependencies: gtk)
endif
executable('run-table', 'run_table.c', dependencies: ranktape_dep)
