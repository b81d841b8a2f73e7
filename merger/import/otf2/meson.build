merger_sources += files('archive_files.c')
if otf2.found()
  merger_needs += otf2
  merger_sources += files(
    'conventions.c', 'definitions.c', 'import.c', 'library.c', 'measures.c', 'nesting.c',
    'processes.c', 'traffic.c',
  )
else
  merger_sources += files('absent.c')
endif
