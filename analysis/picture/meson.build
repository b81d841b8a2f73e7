analysis_sources += files(
  'arrangement.c', 'call_layer.c', 'details.c', 'heat.c', 'layer.c', 'message_lines.c', 'moment.c',
  'search.c', 'step.c', 'stretch.c', 'strip.c', 'stroke_layer.c', 'strokes.c', 'ties.c',
  'view_strokes.c',
)
