/* What is wrong with a recording, for the timeline to keep. Any thread may add. */
#pragma once

#include "merger/names.h"

struct flaw {
    uint32_t rank;
    char *text;
};

/* Only the lowest ranks' first few are kept. Starts zeroed. */
struct flaws {
    GMutex lock;
    VECTOR(struct flaw) kept;
    uint64_t count;
};

PRINTF_LIKE(3, 4)
void flaws_add(struct flaws *flaws, uint32_t rank, const char *format, ...);
void flaws_put(const struct flaws *flaws, ByteVector *bytes);
void flaws_take(struct flaws *flaws, struct parcel *parcel);
struct extent flaws_write(const struct flaws *flaws, struct names *names, struct append_file *file);
void flaws_release(struct flaws *flaws);
