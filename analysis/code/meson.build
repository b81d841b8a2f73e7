analysis_sources += files(
  'arm64_operands.c', 'binary.c', 'callees.c', 'decode_arm64.c', 'decode_x86.c', 'decoder.c',
  'find_loops.c', 'graph.c', 'inputs.c', 'jump_tables.c', 'llvm.c', 'loop_source.c', 'paths.c',
  'relocate.c', 'routines.c', 'sources.c',
)
