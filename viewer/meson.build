# It needs no GTK, and trace-view finds it beside itself.
commands += executable('trace-serve', server_sources, dependencies: [wire_dep, script_dep], install: true)

drawing_dep = dependency('', required: false)
gtk = dependency('gtk4', version: '>= 4.8', required: get_option('viewer'), include_type: 'system')
adwaita = dependency('libadwaita-1', version: '>= 1.2', required: get_option('viewer'),
  include_type: 'system')
source_view = dependency('gtksourceview-5', required: get_option('viewer'), include_type: 'system')
if not gtk.found() or not adwaita.found() or not source_view.found()
  subdir_done()
endif

drawing_needs = [wire_dep, maths, dependency('pangocairo', include_type: 'system'),
  dependency('cairo-pdf', include_type: 'system'), dependency('cairo-svg', include_type: 'system')]
drawing_dep = declare_dependency(
  dependencies: drawing_needs,
  link_with: static_library('drawing',
    'arguments.c', 'looks.c', 'picture_file.c', 'screenshot.c',
    'chart/annotations.c', 'chart/chart.c', 'chart/legend.c', 'chart/line.c', 'chart/messages.c',
    'chart/painter.c', 'chart/palette.c', 'chart/plot.c', 'chart/rank_axis.c', 'chart/rows.c',
    'chart/scene.c', 'chart/stretches.c', 'chart/tape.c', 'chart/text.c', 'chart/theme.c',
    'chart/time_axis.c', 'chart/viewport.c', 'chart/words.c',
    'figures/busy_cores.c', 'figures/event.c', 'figures/figure.c', 'figures/flame.c',
    'figures/heat_map.c', 'figures/loop.c', 'figures/moment.c', 'figures/overview.c',
    'figures/problems.c',
    'figures/table.c',
    'link/asker.c', 'link/link.c', 'link/session.c',
    'desk/desk.c', 'desk/saved.c',
    # At -O2, GCC leaves loops of unknown length, such as a line of pixels, scalar.
    c_args: '-ftree-vectorize',
    dependencies: drawing_needs,
  ),
)

commands += executable('trace-view',
  'main.c',
  'pages/problems.c',
  'pages/compare.c', 'pages/record.c',
  'pages/run_pages.c', 'pages/source.c', 'pages/start.c', 'pages/statistics.c',
  'window/actions.c', 'window/application.c', 'window/chart_view.c', 'window/controls.c',
  'window/commands.c', 'window/derive_dialog.c',
  'window/export.c', 'window/figure_view.c', 'window/live_scene.c', 'window/minimap.c',
  'window/pane_bar.c',
  'window/pointer.c', 'window/shell.c', 'window/source_view.c', 'window/surface.c',
  'window/tour.c', 'window/transport.c', 'window/widgets.c',
  import('gnome').compile_resources('resources', 'data/resources.xml', source_dir: 'data'),
  c_args: [
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
    '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
    '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  ],
  dependencies: [drawing_dep, gtk, adwaita, source_view],
  install: true,
)
install_data('data/ranktape.desktop', install_dir: get_option('datadir') / 'applications')
install_data('data/ranktape.svg', install_dir: get_option('datadir') / 'icons/hicolor/scalable/apps')
