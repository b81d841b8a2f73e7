# The part that goes into the traced program, and so uses no GLib.
recording_encoder = static_library('recording-encoder',
  'checksum.c', 'file_io.c', 'recording_encode.c', 'trip_plan.c',
  include_directories: root,
  dependencies: [zstd, xxhash],
  gnu_symbol_visibility: 'hidden',
)
recording_encoder_dep = declare_dependency(
  link_with: recording_encoder,
  include_directories: root,
  dependencies: zstd,
)

isal = dependency('libisal', version: '>= 2.30')
formats = static_library('formats',
  'append_file.c', 'bin_times.c', 'block_reader.c', 'call_block.c', 'call_reader.c',
  'collective_block.c', 'definition_reader.c', 'draft_file.c', 'error.c', 'int_map.c',
  'foreign_labels.c', 'foreign_log.c', 'gzip.c', 'json_file.c', 'key_file.c', 'paraver_numbers.c',
  'loose_ends.c', 'message_tree.c', 'packed_table.c', 'recording_file.c', 'row_writer.c', 'sample_reader.c',
  'series.c', 'symbols_file.c', 'timeline.c', 'totals.c',
  dependencies: [recording_encoder_dep, glib, json, isal],
)
formats_dep = declare_dependency(link_with: formats, dependencies: [recording_encoder_dep, glib, json])
