/* What is wrong with a recording, for the timeline to keep. Any thread may add. */
#pragma once

#include "merger/names.h"

struct problem {
    uint32_t rank;
    char *text;
};

/* Only the lowest ranks' first few are kept. Starts zeroed. */
struct problems {
    GMutex lock;
    VECTOR(struct problem) kept;
    uint64_t count;
};

PRINTF_LIKE(3, 4)
void problems_add(struct problems *problems, uint32_t rank, const char *format, ...);
void problems_put(const struct problems *problems, ByteVector *bytes);
void problems_take(struct problems *problems, struct parcel *parcel);
struct extent problems_write(const struct problems *problems, struct names *names,
                             struct append_file *file);
void problems_release(struct problems *problems);
