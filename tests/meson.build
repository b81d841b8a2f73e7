support = static_library('test-support',
  'support/random_run.c', 'support/scratch_run.c', 'support/tape.c',
  dependencies: command_dep,
)
support_dep = declare_dependency(link_with: support, dependencies: command_dep)

executable('synthesize', 'synthesize.c', dependencies: support_dep)
executable('dump', 'dump.c', dependencies: support_dep)
executable('paraver_rows', 'paraver_rows.c', dependencies: support_dep)
executable('experiment', 'experiment.c', dependencies: analysis_dep)
subdir('fuzz')
executable('skew', 'skew.c', dependencies: support_dep)
executable('extending', 'extending.c', dependencies: [ranktape_dep, glib])

if otf2.found()
  executable('write_otf2', 'write_otf2.c', dependencies: support_dep)
endif

foreach name : ['clocks', 'deadlocks', 'damage', 'encoding', 'matching', 'queries', 'series', 'tables', 'waits']
  test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: support_dep),
    protocol: 'tap',
    timeout: 300,
  )
endforeach

test('own_functions',
  executable('test_own_functions', 'test_own_functions.c', dependencies: analysis_dep),
  protocol: 'tap',
)

if mpi.found()
  subdir('programs')
  executable('relay', 'viewer_relay.c', dependencies: mpi)
endif

if drawing_dep.found()
  test('viewer geometry',
    executable('viewer-geometry', 'viewer_geometry.c', dependencies: drawing_dep),
    protocol: 'tap',
  )
endif
