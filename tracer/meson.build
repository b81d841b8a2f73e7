generated = custom_target('wrappers',
  input: 'mpi_calls.txt',
  output: ['call_list.h', 'mpi_wrappers.c'],
  command: [find_program('generate_wrappers.py'), '@INPUT@', '@OUTPUT0@', '@OUTPUT1@'],
)

libtrace = shared_library('trace',
  'preload.c', generated[0],
  dependencies: [collector_dep, dependency('dl')],
  gnu_symbol_visibility: 'hidden',
  install: true,
)

libtrace_openmpi = shared_library('trace-openmpi',
  'mpi_call.c', 'mpi_communicators.c', 'mpi_sizes.c', 'mpi_startup.c', 'request_table.c', generated,
  dependencies: [collector_dep, mpi],
  gnu_symbol_visibility: 'hidden',
  install: true,
)
