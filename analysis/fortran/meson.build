analysis_sources += files(
  'actions.c', 'calls.c', 'constructs.c', 'declarations.c', 'directives.c', 'expressions.c',
  'fortran.c', 'includes.c', 'integers.c', 'intrinsics.c', 'library.c', 'lines.c',
  'macros.c', 'names.c',
  'nesting.c', 'offers.c',
  'parser.c', 'references.c', 'source.c', 'statements.c', 'text.c', 'types.c',
  'units.c', 'variables.c', 'walk.c', 'work.c',
)
