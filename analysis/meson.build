analysis_needs = [merger_dep, hwloc]
analysis_sources = files(
  'export/export.c',
  'export/inbox.c', 'export/mark_queue.c', 'export/row_walk.c', 'export/typed_events.c',
  'registry.c', 'selection.c', 'units.c',
  'picture/details.c', 'picture/message_lines.c', 'picture/step.c', 'picture/stretch.c',
  'picture/strip.c',
  'machine/facts.c', 'machine/machine.c', 'machine/modules.c', 'machine/topology.c',
  'table/reshape.c', 'table/write_folded.c',
  'table/write_csv.c', 'table/write_json.c', 'table/write_text.c', 'table/writers.c',
)
subdir('profile')
subdir('compare')
subdir('findings')
subdir('waits')
subdir('paraver')
subdir('views')
subdir('export/paraver')
subdir('export/otf2')
subdir('export/perfetto')
analysis = static_library('analysis', analysis_sources, dependencies: analysis_needs)
analysis_dep = declare_dependency(link_with: analysis, dependencies: analysis_needs)
