analysis_sources += files(
  'call_records.c', 'call_walk.c', 'items.c',
  'log_store.c', 'message_logs.c', 'numbering.c', 'reader.c',
  'series_logs.c', 'trace.c',
)
