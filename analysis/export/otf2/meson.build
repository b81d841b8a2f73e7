if otf2.found()
  analysis_sources += files('catalogue.c', 'export.c', 'groups.c', 'records.c')
else
  analysis_sources += files('absent.c')
endif
