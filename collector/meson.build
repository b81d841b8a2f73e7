papi = dependency('papi', version: '>= 6')
papi_prefix = get_option('bundled') ? '$ORIGIN/ranktape/ranktape-' : papi.get_variable(pkgconfig: 'libdir') + '/'
collector_needs = [recording_encoder_dep, threads, maths, hwloc, dependency('libunwind-generic'), dependency('dl')]
collector = static_library('collector',
  'awake_threads.c', 'clock.c', 'counter_choice.c', 'counters.c', 'definitions.c', 'disk_space.c', 'frame_rules.c',
  'handle_map.c', 'job_folder.c', 'launcher.c', 'machine.c', 'marks.c', 'modules.c', 'off_cpu.c', 'papi_copy.c',
  'pause.c', 'peek.c', 'rank_file.c', 'recorder.c', 'sample_writer.c', 'sampler.c', 'session.c',
  'settings.c', 'shelter.c', 'stack_walk.c', 'stream.c', 'tally.c', 'thread_state.c', 'threads.c', 'warn.c', 'watcher.c',
  'trip_patches.c', 'trip_tallies.c', 'trips.c',
  c_args: '-DPAPI_PREFIX="@0@"'.format(papi_prefix),
  dependencies: [collector_needs, papi.partial_dependency(compile_args: true)],
  gnu_symbol_visibility: 'hidden',
)
collector_dep = declare_dependency(link_with: collector, dependencies: collector_needs)
