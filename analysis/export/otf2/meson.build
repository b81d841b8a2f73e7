if otf2.found()
  analysis_sources += files('archive.c', 'catalogue.c', 'export.c', 'groups.c', 'records.c')
else
  analysis_sources += files('absent.c')
endif
