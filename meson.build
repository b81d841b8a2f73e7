project('ranktape', 'c',
  version: '0.2.0',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'optimization=2', 'debug=true', 'libdir=lib'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DRANKTAPE_VERSION="@0@"'.format(meson.project_version()),
  '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wformat=2',
  '-Wno-missing-field-initializers',
  language: 'c',
)
root = include_directories('.')

glib = dependency('glib-2.0', version: '>= 2.68', include_type: 'system')
if get_option('b_sanitize') == 'thread'
  wraps = []
  foreach name : ['mutex_lock', 'mutex_unlock', 'cond_wait', 'async_queue_push', 'async_queue_pop']
    wraps += '-Wl,--wrap=g_' + name
  endforeach
  glib = declare_dependency(dependencies: glib, link_args: wraps,
    link_with: static_library('visible-locks', 'tests/support/visible_locks.c', dependencies: glib),
  )
endif
json = dependency('json-glib-1.0', include_type: 'system')
zstd = dependency('libzstd', version: '>= 1.4.4')
xxhash = dependency('libxxhash', version: '>= 0.8').partial_dependency(compile_args: true)
libdw = dependency('libdw')
hwloc = dependency('hwloc', version: '>= 2.5', include_type: 'system')
otf2 = dependency('otf2', version: '>= 3.0', required: get_option('otf2'), include_type: 'system')
threads = dependency('threads')
openmp = dependency('openmp', required: false)
maths = cc.find_library('m')
mpi = dependency('ompi-c', required: get_option('openmpi'), include_type: 'system')
mpich = dependency('mpich', required: get_option('mpich'), include_type: 'system')
mpi_families = {}
if mpi.found()
  mpi_families += {'openmpi': mpi}
endif
# Its library has several names, so it is found when a program runs.
if mpich.found()
  mpi_families += {'mpich': mpich.partial_dependency(compile_args: true, includes: true)}
endif

subdir('formats')
if mpi.found() or mpich.found()
  subdir('collector')
  subdir('tracer')
endif
subdir('merger')
subdir('analysis')
subdir('analysis/api')
subdir('analysis/lua')
subdir('report')
subdir('tools')
subdir('server')
subdir('viewer')
subdir('packaging')
if get_option('tests')
  subdir('examples')
  subdir('tests')
  subdir('scripts/benchmark')
endif
