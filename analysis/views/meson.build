analysis_sources += files(
  'answer.c', 'bins.c', 'cfg_functions.c', 'cfg_line.c', 'cfg_table.c', 'cfg_window.c',
  'combine.c', 'compose.c', 'derive.c', 'filter.c', 'functions.c', 'histogram.c', 'inbox_sums.c', 'layout.c', 'marks.c',
  'message_functions.c', 'message_points.c', 'objects.c', 'own_rows.c', 'recipe.c', 'reshape.c',
  'row_sums.c', 'spill.c', 'statistics.c', 'thread_functions.c', 'thread_source.c', 'view.c',
  'window.c',
)
