/* The loops that reach this core's peaks, in its widest vectors. */
#pragma once

#include <stddef.h>

enum {
    STREAM_KINDS = 3,
    STREAM_GRAIN_BYTES = 1024,
};

/* Each returns how many flops it did, or how many bytes it loaded and stored. */
struct peak_kernels {
    double (*compute[2])(long passes); /* on doubles, and on floats */
    /* It reads; changes in place; or reads two vectors for each that it writes. */
    double (*stream)(int kind, void *data, size_t size_bytes, long passes);
};

struct peak_kernels peak_kernels_of_host(void);
