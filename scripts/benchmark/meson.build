if mpi.found()
  executable('calls', 'calls.c', dependencies: mpi)
endif
