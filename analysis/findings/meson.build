analysis_sources += files('calls.c', 'delays.c', 'findings.c', 'overview.c', 'placement.c', 'review.c')
