collector = static_library('collector',
  'clock.c', 'definitions.c', 'disk_space.c', 'heartbeat.c', 'job_folder.c', 'modules.c', 'rank_file.c', 'recorder.c',
  'settings.c', 'stream.c', 'warn.c',
  dependencies: [recording_encoder_dep, threads],
  gnu_symbol_visibility: 'hidden',
)
collector_dep = declare_dependency(link_with: collector, dependencies: [recording_encoder_dep, threads])
