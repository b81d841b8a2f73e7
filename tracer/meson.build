outputs = ['call_list.h']
families = []
foreach family, library : mpi_families
  outputs += 'wrappers_@0@.c'.format(family)
  families += family + '=' + library.get_variable(pkgconfig: 'includedir')
endforeach
generated = custom_target('wrappers',
  input: 'mpi_calls.txt',
  output: outputs,
  command: [find_program('generate_wrappers.py'), '@INPUT@', '@OUTDIR@', ' '.join(cc.cmd_array()), families],
)

shared_library('trace',
  'lookup.c', 'preload.c', generated[0],
  dependencies: [collector_dep, dependency('dl')],
  gnu_symbol_visibility: 'hidden',
  install: true,
)

# Only these link to libunwind, whose _Unwind_* functions must stay out of the program's sight.
index = 1
foreach family, library : mpi_families
  shared_library('trace-' + family,
    'call_sites.c', 'family_@0@.c'.format(family), 'handle_map.c', 'mpi_call.c',
    'mpi_communicators.c', 'mpi_scopes.c', 'mpi_sizes.c', 'mpi_startup.c', 'python_site.c',
    'request_table.c', generated[0], generated[index],
    dependencies: [collector_dep, library, dependency('libunwind'), dependency('dl')],
    gnu_symbol_visibility: 'hidden',
    install: true,
  )
  index += 1
endforeach
