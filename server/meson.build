wire = static_library('wire', 'question.c', 'wire.c', dependencies: [analysis_dep, zstd])
wire_dep = declare_dependency(link_with: wire, dependencies: [command_dep, zstd])
server_sources = files(
  'answer_code.c', 'answer_events.c', 'answer_problems.c', 'answer_scene.c', 'answer_tables.c',
  'dispatcher.c', 'job.c', 'kept.c', 'opening.c', 'trace_serve.c',
)
