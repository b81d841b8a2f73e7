analysis_sources += files(
  'compare.c', 'pairing.c', 'verdict.c',
)
