# Linked in, it costs a command that runs no script nothing at its start.
lua = dependency('lua5.4', 'lua-5.4', 'lua', version: ['>= 5.4', '< 5.5'], static: true,
  required: get_option('lua'), include_type: 'system')
script_sources = lua.found() ? files(
  'block_cache.c', 'events.c', 'fields.c', 'functions.c', 'interpreter.c', 'script.c',
  'tables.c', 'traces.c',
) : files('absent.c')
script_dep = declare_dependency(
  link_with: static_library('script', script_sources, dependencies: [analysis_dep, lua]),
  dependencies: [api_host_dep, lua],
)
