# Unoptimised, so that each call keeps its own line.
plain = ['optimization=0', 'b_sanitize=none']
foreach family : mpi_families.keys()
  library = family == 'mpich' ? mpich : mpi
  suffix = family == 'openmpi' ? '' : '-' + family
  foreach name : ['calls', 'faulty', 'hazards', 'marked', 'requests']
    executable(name + suffix, name + '.c',
      # GCC takes MPICH's MPI_STATUSES_IGNORE for an array that is too short.
      c_args: cc.get_supported_arguments('-Wno-stringop-overflow'),
      include_directories: root,
      dependencies: [library, threads, dependency('dl')],
      override_options: plain,
    )
  endforeach
endforeach

shared_library('tool', 'tool.c', dependencies: mpi, override_options: plain)
executable('calls-with-tool', 'calls.c', 'tool.c',
  include_directories: root,
  dependencies: [mpi, threads],
  override_options: plain,
)
foreach name : ['keep', 'one', 'two']
  shared_module(name, 'plugin.c',
    c_args: '-DNAME=' + name,
    dependencies: mpi,
    override_options: ['optimization=2', 'b_sanitize=none'],
  )
endforeach
executable('host', 'host.c', dependencies: dependency('dl'), override_options: plain)

# With frame pointers and without.
foreach name, level : {'sampled': '0', 'sampled-optimised': '2'}
  executable(name, 'sampled.c',
    include_directories: root,
    dependencies: [mpi, threads, papi, dependency('dl')],
    override_options: ['optimization=' + level, 'b_sanitize=none'],
  )
endforeach

if openmp.found()
  foreach name : ['planted', 'timed']
    executable(name, name + '.c',
      include_directories: root,
      dependencies: [mpi, openmp, threads, dependency('dl')],
      override_options: plain,
    )
  endforeach
  executable('alone', 'alone.c', dependencies: openmp, override_options: plain)
  executable('teams', 'teams.c',
    include_directories: root,
    dependencies: [mpi, openmp],
    override_options: ['optimization=2', 'b_sanitize=none'],
  )
endif

executable('delicate', 'delicate.c',
  include_directories: root,
  link_args: '-Wl,-z,now', # Binding late takes more stack than some of its threads have.
  dependencies: [mpi, threads, maths, dependency('libunwind-generic'), dependency('dl')],
  override_options: plain,
)

if openmp.found()
  executable('faults', 'faults.c', dependencies: [mpi, openmp, threads], override_options: plain)
endif
