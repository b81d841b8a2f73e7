analysis = static_library('analysis',
  'registry.c', 'selection.c', 'units.c',
  'picture/details.c', 'picture/message_lines.c', 'picture/step.c', 'picture/stretch.c',
  'picture/strip.c',
  'profile/calls.c', 'profile/efficiency.c', 'profile/messages.c', 'profile/rank_totals.c',
  'profile/summary.c',
  'table/write_csv.c', 'table/write_json.c', 'table/write_text.c', 'table/writers.c',
  dependencies: [merger_dep, maths],
)
analysis_dep = declare_dependency(link_with: analysis, dependencies: [merger_dep, maths])
