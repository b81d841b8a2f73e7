merger_sources += files('archive_files.c')
if otf2.found()
  merger_needs += otf2
  merger_sources += files(
    'conventions.c', 'definitions.c', 'event_file.c', 'import.c', 'library.c', 'measures.c', 'nesting.c',
    'operations.c', 'processes.c', 'stacks.c', 'traffic.c',
  )
else
  merger_sources += files('absent.c')
endif
