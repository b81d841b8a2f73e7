analysis_sources += files(
  'hot_code.c', 'hot_loops.c', 'profile.c', 'recorded_cpu.c', 'saved.c', 'tables.c',
)
