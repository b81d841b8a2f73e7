# What shows saved results needs neither LLVM nor Zydis.
analysis_sources += files('counted_run.c', 'counts_file.c', 'peaks.c', 'tables.c')
if not has_loops
  analysis_sources += files('absent.c')
  subdir_done()
endif

analysis_sources += files(
  'attach.c', 'copy.c', 'counting_code.c', 'detour.c', 'function.c', 'measure_peaks.c',
  'pass_amounts.c', 'plan.c', 'trip_start.c',
)
analysis_needs += declare_dependency(link_with: static_library('peak-kernels', 'peak_kernels.c',
  include_directories: root,
  c_args: '-ffp-contract=fast',
  override_options: ['optimization=2', 'b_sanitize=none'],
))
