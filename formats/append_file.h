/* A file that many threads append to, through one large buffer. A failed write is remembered and
 * reported by the next flush, so appending has no error path. */
#pragma once

#include "formats/error.h"
#include "formats/timeline_layout.h"

struct append_file;

/* Appending starts at `offset`. `fd` stays the caller's, and `path` only names it. */
struct append_file *append_file_new(int fd, const char *path, uint64_t offset);
void append_file_free(struct append_file *file);

/* The offsets that it gives then say that they count from the start of this part of a timeline. */
void append_file_set_part(struct append_file *file, uint32_t part);

/* Leaves room for another writer, and returns where. No other thread may be appending. */
uint64_t append_file_skip(struct append_file *file, uint64_t size_bytes, uint64_t alignment);

/* Returns where the bytes will be, which is a multiple of 8. */
uint64_t append_bytes(struct append_file *file, const void *bytes, size_t size_bytes);
struct extent append_extent(struct append_file *file, const void *bytes, size_t size_bytes);

/* Fills in the checksum with which each record starts. */
struct record_list append_records(struct append_file *file, void *records, size_t count,
                                  size_t record_bytes);

bool append_file_has_failed(const struct append_file *file);

/* No other thread may be appending. `size_bytes` may be NULL. */
MUST_USE bool append_file_flush(struct append_file *file, uint64_t *size_bytes, GError **error);

/* The same, after the slack that a timeline ends with. More may be appended later. */
MUST_USE bool append_file_end(struct append_file *file, uint64_t *size_bytes, GError **error);
