xlsx = dependency('xlsxwriter', required: get_option('xlsx'), include_type: 'system')
report_needs = [analysis_dep, xlsx, dependency('zlib')]

# Nothing refers to the data's constructor, so the library is linked whole.
report_dep = declare_dependency(
  dependencies: report_needs,
  link_whole: static_library('report',
    'compose.c', 'document.c', 'layout.c', 'png.c', 'saved_tables.c', 'subject.c',
    'sections/comparison.c', 'sections/functions.c', 'sections/loops.c', 'sections/machine.c',
    'sections/matrix.c', 'sections/roofline.c', 'sections/scaling.c', 'sections/tables.c',
    'sections/problems.c',
    'sections/timeline.c', 'sections/trust.c', 'sections/verdict.c',
    'writers/html.c', 'writers/html_pictures.c', 'writers/html_plot.c', 'writers/text.c',
    xlsx.found() ? ['writers/xlsx.c', 'writers/xlsx_charts.c'] : 'writers/xlsx_absent.c',
    import('gnome').compile_resources('report_data', 'data/resources.xml', source_dir: 'data'),
    dependencies: report_needs,
  ),
)
