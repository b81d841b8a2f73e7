analysis_sources += files(
  'busy_cores.c', 'call_pass.c', 'call_profile.c', 'call_sites.c', 'call_trees.c', 'calls.c',
  'collectives.c', 'contexts.c', 'counter_rates.c', 'counters.c', 'cpu_time.c', 'cpu_use.c',
  'efficiency.c', 'efficiency_tree.c', 'full_file.c', 'functions.c', 'lines.c', 'message_sizes.c',
  'messages.c', 'moves.c', 'openmp.c', 'overlap.c', 'rank_totals.c', 'ranks.c', 'region_profile.c',
  'regions.c', 'row_counters.c', 'samples.c', 'scaling.c', 'series_sums.c', 'sites.c', 'summary.c',
  'tallies.c', 'threads.c', 'useful_counts.c', 'values.c',
)
