merger_sources += files(
  'header.c', 'import.c', 'labels.c', 'lines.c', 'records.c', 'row_calls.c', 'row_events.c',
  'stacks.c',
)
