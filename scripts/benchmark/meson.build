if mpi.found()
  executable('calls', 'calls.c', dependencies: mpi)
  if openmp.found()
    executable('regions', 'regions.c', dependencies: [mpi, openmp])
  endif
endif
