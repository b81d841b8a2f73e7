support = static_library('test-support', 'support/tape.c', dependencies: analysis_dep)
support_dep = declare_dependency(link_with: support, dependencies: analysis_dep)

synthesize = executable('synthesize', 'synthesize.c', dependencies: support_dep)
