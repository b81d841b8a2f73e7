analysis_sources += files('calls.c', 'delays.c', 'findings.c', 'loops.c',
  'overview.c', 'placement.c', 'review.c')
