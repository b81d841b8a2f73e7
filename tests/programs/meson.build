# Unoptimised, so that each call keeps its own line.
foreach name : ['calls', 'hazards']
  executable(name, name + '.c',
    include_directories: root,
    dependencies: [mpi, threads],
    override_options: ['optimization=0', 'b_sanitize=none'],
  )
endforeach
foreach name : ['keep', 'one', 'two']
  shared_module(name, 'plugin.c',
    c_args: '-DNAME=' + name,
    dependencies: mpi,
    override_options: ['optimization=2', 'b_sanitize=none'],
  )
endforeach
executable('host', 'host.c', dependencies: dependency('dl'), override_options: ['b_sanitize=none'])
