# For its demangler alone. Only the versioned name is there without a C++ compiler.
cxx_runtime = declare_dependency(link_args: '-l:libstdc++.so.6')

merger_needs = [formats_dep, libdw, maths]
merger_sources = files(
  'assemble.c', 'clock_bends.c', 'clock_bounds.c', 'clock_fit.c', 'clock_pair.c', 'correct_clocks.c',
  'import/import.c', 'import/mpi_names.c', 'meetings.c', 'mergers.c', 'names_gather.c', 'pushes.c', 'survey_share.c',
  'build_index.c', 'clocks.c', 'communicators.c', 'folded_polls.c', 'folder.c',
  'match_collectives.c',
  'match_messages.c', 'merge.c', 'names.c', 'open.c', 'outbox.c', 'flaws.c', 'progress.c',
  'rank_facts.c', 'rank_ids.c', 'read_marks.c', 'read_ranks.c', 'read_samples.c', 'read_totals.c',
  'function_names.c', 'read_loose_ends.c', 'read_unfinished.c',
  'receive_queue.c', 'resolve_symbols.c', 'retime.c', 'send_queues.c',
  'shuffle.c', 'survey.c', 'module_file.c', 'symbolizer.c', 'tile_builder.c', 'workers.c',
  'time_sort.c', 'time_sort_logs.c',
)
subdir('import/paraver')
subdir('import/otf2')
merger = static_library('merger', merger_sources, dependencies: merger_needs)
merger_dep = declare_dependency(link_with: merger, dependencies: [merger_needs, cxx_runtime])
