analysis_sources += files(
  'check.c', 'find.c', 'history.c', 'identity.c', 'owners.c', 'problems.c', 'sarif.c', 'saved.c',
  'source_lines.c', 'suppressions.c', 'tables.c', 'wording.c',
  'engines/engines.c', 'engines/source_clues.c', 'engines/races.c', 'engines/report.c',
  'engines/report_store.c', 'engines/sanitizer_log.c', 'engines/valgrind_log.c',
  'live/process.c', 'live/stacks.c', 'live/unwind.c',
)
subdir('mpi')
