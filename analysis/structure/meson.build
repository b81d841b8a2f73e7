analysis_sources += files(
  'arena.c', 'code.c', 'files.c', 'homes.c', 'lists.c', 'loop_table.c', 'open.c', 'places.c',
  'rows.c', 'times.c', 'tree.c', has_loops ? 'from_binary.c' : 'absent.c',
)
