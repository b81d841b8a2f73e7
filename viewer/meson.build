gtk = dependency('gtk4', version: '>= 4.8', required: get_option('viewer'), include_type: 'system')
adwaita = dependency('libadwaita-1', version: '>= 1.2', required: get_option('viewer'),
  include_type: 'system')
if not gtk.found() or not adwaita.found()
  subdir_done()
endif

chart_needs = [command_dep, maths, dependency('pangocairo', include_type: 'system')]
chart_dep = declare_dependency(
  dependencies: chart_needs,
  link_with: static_library('chart',
    'chart/bands.c',
    'chart/call_names.c',
    'chart/captions.c',
    'chart/chart.c',
    'chart/legend.c',
    'chart/line.c',
    'chart/loop_rows.c',
    'chart/messages.c',
    'chart/painter.c',
    'chart/palette.c',
    'chart/plot.c',
    'chart/rank_axis.c',
    'chart/rows.c',
    'chart/scene.c',
    'chart/text.c',
    'chart/theme.c',
    'chart/time_axis.c',
    'chart/viewport.c',
    # At -O2, GCC leaves loops of unknown length, such as a line of pixels, scalar.
    c_args: '-ftree-vectorize',
    dependencies: chart_needs,
  ),
)

trace_view = executable('trace-view',
  'main.c',
  'screenshot.c',
  'window/actions.c',
  'window/chart_view.c',
  'window/details_card.c',
  'window/hover.c',
  'window/live_scene.c',
  'window/loop_panel.c',
  'window/pointer.c',
  'window/scene_view.c',
  'window/scrubber.c',
  'window/tape.c',
  'window/transport.c',
  'window/window.c',
  c_args: [
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
    '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
    '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  ],
  dependencies: [chart_dep, gtk, adwaita],
  install: true,
)

executable('frame-bench', 'frame_bench.c', dependencies: chart_dep)

test('viewer geometry',
  executable('viewer-geometry', '../tests/viewer_geometry.c', dependencies: chart_dep),
  protocol: 'tap',
)
if mpi.found()
  executable('relay', '../tests/viewer_relay.c', dependencies: mpi)
endif
