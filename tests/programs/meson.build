# Unoptimised, so that each call keeps its own line.
foreach name : ['calls', 'hazards']
  executable(name, name + '.c',
    include_directories: root,
    dependencies: [mpi, threads],
    override_options: ['optimization=0', 'b_sanitize=none'],
  )
endforeach
shared_module('calls', 'calls.c',
  include_directories: root,
  dependencies: [mpi, threads],
  override_options: ['optimization=0', 'b_sanitize=none'],
)
executable('host', 'host.c', dependencies: dependency('dl'), override_options: ['b_sanitize=none'])
