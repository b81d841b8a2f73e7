/* Keeps a recording from taking the last of a file system, which the program needs for its own
 * output. The reserve is 64 MiB and 2 MiB for each rank, but at most a tenth of the whole. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Starts zeroed but for `rank_count`. */
struct disk_space {
    uint32_t rank_count;
    uint64_t unchecked_bytes; /* that may be written before asking again */
};

bool disk_space_take(struct disk_space *space, int fd, uint64_t size_bytes);

/* False, with `errno` set, past `ulimit -f`. A write there would kill the program with SIGXFSZ. */
bool disk_space_allows_file_of(uint64_t size_bytes);
