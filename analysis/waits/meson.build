analysis_sources += files(
  'blame.c', 'blamed_code.c', 'call_traits.c', 'digest.c', 'digest_file.c', 'receives.c', 'open_set.c',
  'path.c', 'picks.c', 'prediction.c',
  'relay.c', 'row_chunks.c', 'scratch_file.c', 'scripts.c', 'sweep.c', 'time_queue.c', 'wait_log.c', 'wait_sums.c',
  'what_if.c', 'work_change.c', 'work_spans.c',
  'tables/causes.c', 'tables/critical_path.c', 'tables/replay.c', 'tables/waits.c',
)
