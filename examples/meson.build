if mpi.found()
  halo = executable('halo', 'halo.c', dependencies: mpi)
endif
executable('call_totals', 'call_totals.c', dependencies: ranktape_dep)
shared_module('inbound', 'inbound.c', name_prefix: '', dependencies: ranktape_dep)
