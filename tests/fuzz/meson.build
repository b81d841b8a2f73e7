# Only scripts/fuzz builds these. They are listed so that they are linted.
unchecked = declare_dependency(sources: 'no_checksums.c', link_args: '-Wl,--wrap=hash_bytes')
executable('fuzz-paraver', 'trace.c',
  dependencies: analysis_dep, link_args: '-fsanitize=fuzzer', build_by_default: false,
)
executable('fuzz-recording', 'trace.c',
  dependencies: [analysis_dep, unchecked], link_args: '-fsanitize=fuzzer', build_by_default: false,
)
executable('fuzz-view', 'view.c',
  dependencies: analysis_dep, link_args: '-fsanitize=fuzzer', build_by_default: false,
)
executable('fuzz-fortran', 'fortran.c',
  dependencies: analysis_dep, link_args: '-fsanitize=fuzzer', build_by_default: false,
)
executable('synthesize-unchecked', '../synthesize.c',
  dependencies: [support_dep, unchecked], build_by_default: false,
)
if has_loops
  executable('fuzz-code', 'code.c',
    dependencies: analysis_dep, link_args: '-fsanitize=fuzzer', build_by_default: false,
  )
endif
