analysis_needs = [merger_dep, hwloc, maths]
analysis_options = []
analysis_sources = files(
  'export/export.c',
  'export/inbox.c', 'export/mark_queue.c', 'export/row_walk.c', 'export/typed_events.c',
  'nearest.c', 'registry.c', 'selection.c', 'units.c',
  'picture/details.c', 'picture/message_lines.c', 'picture/step.c', 'picture/stretch.c',
  'picture/loop_annotation.c', 'picture/loop_spans.c', 'picture/strip.c',
  'machine/facts.c', 'machine/machine.c', 'machine/modules.c', 'machine/topology.c',
  'table/reshape.c', 'table/write_folded.c',
  'table/write_csv.c', 'table/write_json.c', 'table/write_text.c', 'table/writers.c',
)
subdir('profile')
subdir('cqa')
if has_loops
  subdir('code')
endif
subdir('loops')
subdir('compare')
subdir('findings')
subdir('waits')
subdir('paraver')
subdir('views')
subdir('export/paraver')
subdir('export/otf2')
subdir('export/perfetto')
analysis = static_library('analysis', analysis_sources, c_args: analysis_options,
  dependencies: analysis_needs)
analysis_dep = declare_dependency(link_with: analysis, dependencies: analysis_needs)
