analysis_sources += files('companions.c', 'cut.c', 'export.c', 'records.c')
