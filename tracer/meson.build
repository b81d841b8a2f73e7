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
  'alone.c', 'api_hooks.c', 'error_hooks.c', 'exports.c', 'gomp_hooks.c', 'gomp_runtimes.c', 'loader_hooks.c', 'lookup.c', 'ompt_tool.c',
  'preload.c', 'signal_hooks.c', 'thread_hooks.c', generated[0],
  dependencies: collector_dep,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'versions.map',
  link_depends: 'versions.map',
  # ThreadSanitizer calls these hooks before it has started.
  c_args: get_option('b_sanitize') == 'thread' ? '-fno-sanitize=thread' : [],
  gnu_symbol_visibility: 'hidden',
  install: true,
)

# Sanitising a copy of every step in every wrapper takes nine times as long to compile.
wrapper_args = get_option('b_sanitize') == 'none' ? [] : ['-fno-inline']
# Following the wrappers' variables would take a third of their time to compile.
wrapper_args += get_option('debug') ? ['-g1'] : []

# Only these link to libunwind, whose _Unwind_* functions must stay out of the program's sight.
backend_parts = static_library('backend-parts', 'backend_parts.c', 'openmp.c', generated[0],
  dependencies: collector_dep,
  gnu_symbol_visibility: 'hidden',
)
shared_library('trace-alone', 'alone_backend.c', generated[0],
  link_with: backend_parts,
  dependencies: collector_dep,
  gnu_symbol_visibility: 'hidden',
  install: true,
)
index = 1
foreach family, library : mpi_families
  shared_library('trace-' + family,
    'call_counters.c', 'call_sites.c', 'family_@0@.c'.format(family), 'mpi_call.c',
    'mpi_communicators.c', 'mpi_errors.c', 'mpi_queries.c', 'mpi_scopes.c', 'mpi_sizes.c', 'mpi_spawn.c', 'mpi_startup.c',
    'python_site.c', 'request_table.c', generated[0], generated[index],
    c_args: wrapper_args,
    link_with: backend_parts,
    dependencies: [collector_dep, library],
    gnu_symbol_visibility: 'hidden',
    install: true,
  )
  index += 1
endforeach

install_headers('api/ranktape.f90')
