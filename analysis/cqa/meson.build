# What shows saved results needs neither LLVM nor Zydis.
analysis_sources += files(
  '../code/patterns.c', 'compilers.c', 'cores.c', 'figures.c', 'notes.c', 'results.c',
  'zen3_figures.c',
  'zen5_figures.c',
)
llvm_config = find_program('llvm-config-19', 'llvm-config', version: '>= 19',
  required: get_option('loops'))
zydis = cc.find_library('Zydis', has_headers: 'Zydis/Zydis.h', required: get_option('loops'))
has_loops = llvm_config.found() and zydis.found()
if not has_loops
  analysis_sources += files('absent.c')
  subdir_done()
endif

# Loading LLVM takes longer than most commands do, so it is not linked.
llvm = {}
foreach folder : ['bindir', 'libdir', 'includedir']
  llvm += {folder: run_command(llvm_config, '--' + folder, check: true).stdout().strip()}
endforeach
llvm_release = llvm_config.version().split('.')
llvm_name = 'libLLVM.so.@0@.@1@'.format(llvm_release[0], llvm_release[1])
llvm_library = llvm['libdir'] / llvm_name
if get_option('bundled')
  llvm += {'bindir': '../lib/ranktape'}
  llvm_library = '$ORIGIN/../lib/ranktape/ranktape-' + llvm_name
elif not meson.is_cross_build()
  # On Debian that is a link, which only the development package has.
  llvm_library = run_command('realpath', llvm_library, check: true).stdout().strip()
endif
analysis_options += [
  '-isystem' + llvm['includedir'],
  '-DLLVM_TOOLS="@0@"'.format(llvm['bindir']),
  '-DLLVM_LIBRARY="@0@"'.format(llvm_library),
]
analysis_needs += [zydis, cc.find_library('dl')]
analysis_sources += files(
  'advice.c', 'analyser.c', 'calibrate.c', 'carried.c', 'chains.c', 'code_rows.c', 'corrections.c', 'costs.c',
  'dependences.c', 'estimate.c', 'front_end.c', 'function_rows.c', 'loop_rows.c',
  'model.c', 'pass.c', 'probes.c',
  'request.c', 'survey.c', 'values.c', 'versions.c',
)
