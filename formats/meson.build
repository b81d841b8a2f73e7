# The part that goes into the traced program, and so uses no GLib.
recording_encoder = static_library('recording-encoder',
  'checksum.c', 'file_io.c', 'recording_encode.c',
  include_directories: root,
  dependencies: [zstd, xxhash],
  gnu_symbol_visibility: 'hidden',
)
recording_encoder_dep = declare_dependency(
  link_with: recording_encoder,
  include_directories: root,
  dependencies: zstd,
)
