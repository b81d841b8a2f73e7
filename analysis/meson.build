analysis_needs = [merger_dep, hwloc, maths]
analysis_options = []
analysis_sources = files(
  'export/export.c',
  'export/inbox.c', 'export/mark_queue.c', 'export/row_walk.c', 'export/typed_events.c',
  'keepsakes.c', 'nearest.c', 'registry.c', 'selection.c', 'units.c',
  'source/find.c', 'source/fingerprints.c',
  'machine/facts.c', 'machine/machine.c', 'machine/modules.c', 'machine/topology.c',
  'table/batches.c', 'table/packing.c', 'table/page.c', 'table/reshape.c', 'table/write_folded.c',
  'table/write_csv.c', 'table/write_json.c', 'table/write_text.c', 'table/writers.c',
)
analysis_sources += files('picture/call_colours.c', 'profile/scaling_losses.c', 'words.c')
subdir('profile')
subdir('cqa')
if has_loops
  subdir('code')
endif
subdir('loops')
subdir('trips')
subdir('fortran')
subdir('structure')
subdir('compare')
subdir('findings')
subdir('check')
subdir('waits')
subdir('paraver')
subdir('views')
subdir('picture')
subdir('export/paraver')
subdir('export/otf2')
subdir('export/perfetto')
analysis = static_library('analysis', analysis_sources, c_args: analysis_options,
  dependencies: analysis_needs)
analysis_dep = declare_dependency(link_with: analysis, dependencies: analysis_needs)
