merger_sources += files('import.c')
