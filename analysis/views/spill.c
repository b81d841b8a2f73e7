#include "analysis/views/stages.h"
#include "formats/draft_file.h"
#include "formats/error.h"
#include "formats/file_io.h"

enum {
    ALL_BUFFERS_BYTES = 24 << 20,
    LEAST_BUFFERED_BURSTS = 8,
    PENDING_BURSTS = 1 << 16,
};

struct spill {
    struct windows *windows;
    struct draft_file file;
    uint64_t written_count;
    VECTOR(struct burst) pending;
    size_t buffered_count; /* by each stream */
};

struct spilled {
    struct bursts bursts;
    struct spill *spill;
    uint64_t next;
    uint64_t end;
    struct burst batch[];
};

static void note_failure(struct spill *spill)
{
    GError *error = NULL;
    fail_with_errno(&error, spill->windows->trace->scratch_beside);
    windows_fail(spill->windows, error);
}

struct spill *spill_new(struct windows *windows, size_t stream_count)
{
    struct spill *spill = g_rc_box_new0(struct spill);
    spill->windows = windows;
    spill->buffered_count = CLAMP(ALL_BUFFERS_BYTES / sizeof(struct burst) / stream_count,
                                  LEAST_BUFFERED_BURSTS, BURSTS_PER_BATCH);
    GError *error = NULL;
    if (!draft_file_create_scratch(&spill->file, windows->trace->scratch_beside, &error))
        windows_fail(windows, error);
    return spill;
}

static void clear_spill(void *data)
{
    struct spill *spill = data;
    draft_file_release(&spill->file);
    g_free(spill->pending.items);
}

void spill_unref(struct spill *spill)
{
    g_rc_box_release_full(spill, clear_spill);
}

static void flush(struct spill *spill)
{
    if (spill->pending.count && !spill->windows->failure &&
        !write_at(spill->file.fd, spill->pending.items, spill->pending.count * sizeof(struct burst),
                  spill->written_count * sizeof(struct burst)))
        note_failure(spill);
    spill->written_count += spill->pending.count;
    spill->pending.count = 0;
}

static void refill(struct bursts *bursts)
{
    struct spilled *self = (struct spilled *)bursts;
    struct spill *spill = self->spill;
    flush(spill);
    size_t count = spill->windows->failure ? 0 : MIN(self->end - self->next, spill->buffered_count);
    if (count && !read_at(spill->file.fd, self->batch, count * sizeof *self->batch,
                          self->next * sizeof *self->batch)) {
        note_failure(spill);
        count = 0;
    }
    self->next += count;
    if (!count)
        self->batch[count++] = (struct burst){spill->windows->duration_ns, 0};
    bursts->at = self->batch;
    bursts->end = self->batch + count;
}

static void release(struct bursts *bursts)
{
    spill_unref(((struct spilled *)bursts)->spill);
}

/* The first bursts go straight into the stream's buffer. */
struct bursts *spill_bursts(struct spill *spill, struct bursts *input, struct span span)
{
    struct spilled *self = g_malloc(sizeof *self + spill->buffered_count * sizeof *self->batch);
    if (span.from_ns)
        bursts_reach(input, span.from_ns);
    self->bursts = (struct bursts){input->begin_ns, self->batch, self->batch, refill, release};
    self->spill = g_rc_box_acquire(spill);
    self->next = spill->written_count + spill->pending.count;
    for (;; bursts_advance(input)) {
        if (self->bursts.end < self->batch + spill->buffered_count)
            *self->bursts.end++ = *input->at;
        else
            *VECTOR_ADD(spill->pending) = *input->at;
        if (spill->pending.count == PENDING_BURSTS)
            flush(spill);
        if (input->at->end_ns >= span.to_ns)
            break;
    }
    self->end = spill->written_count + spill->pending.count;
    bursts_close(input);
    return &self->bursts;
}
