analysis_sources += files(
  'call_rules.c', 'check_mpi.c', 'checker.c', 'complaint.c', 'endings.c', 'hang_graph.c',
  'hangs.c', 'last_acts.c', 'leftovers.c', 'meetings.c', 'mismatches.c', 'pending.c', 'replay.c',
  'stalls.c', 'steps.c', 'wait_graph.c', has_loops ? 'spins.c' : 'spins_absent.c',
)
