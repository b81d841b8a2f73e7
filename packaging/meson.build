data = get_option('datadir')
install_subdir('../docs', install_dir: data / 'doc/ranktape')
install_data('../README.md', '../CHANGELOG.md', install_dir: data / 'doc/ranktape')

# The way back to the prefix, so that it can move.
modules = data / 'ranktape/modulefiles'
way_up = []
foreach _ : modules.split('/')
  way_up += '..'
endforeach
configure_file(input: 'modulefile.in', output: 'ranktape', install_dir: modules,
  configuration: {
    'version': meson.project_version(),
    'way_up': '/'.join(way_up),
    'bindir': get_option('bindir'),
    'libdir': get_option('libdir'),
    'mandir': get_option('mandir'),
  },
)

# The pages come from running the commands.
if meson.is_cross_build()
  subdir_done()
endif
describe = find_program('describe_commands.py')
pages = []
page_folders = []
foreach program : commands
  pages += [program.name() + '.1', program.name() + '.bash']
  page_folders += [get_option('mandir') / 'man1', data / 'bash-completion/completions']
endforeach
custom_target('pages', output: pages, command: [describe, 'pages', '@OUTDIR@', commands],
  install: true,
  install_dir: page_folders,
)
run_target('reference',
  command: [describe, 'reference', meson.project_source_root() / 'docs/reference.md', commands],
)
