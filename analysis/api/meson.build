api = static_library('api',
  'add_function.c', 'add_table.c', 'errors.c', 'output.c', 'plugin.c', 'read_calls.c',
  'read_messages.c', 'read_series.c', 'reader.c', 'run_table.c', 'stacks.c', 'trace.c',
  dependencies: analysis_dep,
)
soname = 'libranktape.so.0'
libranktape = shared_library('ranktape',
  name_suffix: 'so.0',
  link_whole: api,
  dependencies: analysis_dep,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'library.map',
  link_depends: 'library.map',
  install: true,
)
ranktape_dep = declare_dependency(
  link_with: libranktape,
  include_directories: include_directories('.', '../../tracer/api'),
)

# A command that loads plug-ins holds the API itself, and goes by the library's name. So a plug-in
# shares the command's registry, and no second copy is searched for.
api_host_dep = declare_dependency(
  link_whole: api,
  link_args: ['-Wl,-soname,' + soname, '-Wl,--dynamic-list=' + meson.current_source_dir() / 'host.list'],
  dependencies: cc.find_library('dl'),
)

# Paths that start from the file itself let the prefix move.
libdir = get_option('libdir')
way_up = '${libdir}'
foreach _ : libdir.split('/')
  way_up = way_up / '..'
endforeach
installed = {
  'soname': soname,
  'version': meson.project_version(),
  'includedir': (libdir.startswith('/') ? get_option('prefix') : way_up) / get_option('includedir'),
}
configure_file(input: 'ranktape.pc.in', output: 'ranktape.pc', configuration: installed,
  install_dir: libdir / 'pkgconfig')
configure_file(input: 'libranktape.so.in', output: 'libranktape.so', configuration: installed,
  install_dir: libdir)
install_headers('ranktape_analysis.h', '../../tracer/api/ranktape.h')
