if mpi.found()
  halo = executable('halo', 'halo.c', dependencies: mpi)
endif
