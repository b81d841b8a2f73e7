analysis_sources += files('export.c')
