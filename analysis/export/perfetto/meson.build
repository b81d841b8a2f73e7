analysis_sources += files('export.c', 'packets.c')
