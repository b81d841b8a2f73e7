/* The bytes of one row's script, for scripts.c and script_entries.h. */
#pragma once

#include "analysis/waits/call_traits.h"
#include "analysis/waits/receives.h"
#include "analysis/waits/scripts.h"
#include "formats/call_block.h"
#include "formats/int_map.h"
#include "formats/series.h"
#include "formats/varint.h"

enum {
    MAX_ENTRY_BYTES = 7 * VARINT_SLACK,
};

/* Polls that have found nothing yet. */
struct prelude {
    int64_t begin_ns;
    int64_t inside_ns;
    int64_t site;
};

/* A collective that a later call completes. */
struct deferred_meeting {
    int64_t call;
    int64_t site;
    struct collective_part part;
};

struct writer {
    struct scripts *scripts;
    bool knows_requests;
    struct timeline_row row;
    struct script *script;
    int64_t end_ns; /* of the last step */
    int64_t skipped_ns;
    struct prelude prelude;
    struct call_block block;
    size_t next_transfer;
    size_t next_completion;
    size_t next_collective;
    struct int_map sends_by_call; /* to their start, and the requests still open */
    VECTOR(struct deferred_meeting) meetings;
    struct int_map meeting_by_call;
    struct receives receives;
    struct row_change change;
    ByteVector deeds;
    ByteVector needs;
    ByteVector mark;
    VECTOR(int64_t) forks_ns; /* when it starts parallel regions, the latest first */
    struct chunk_writer chunks;
};

HOT_INLINE void put_entry(ByteVector *list, size_t count, const uint64_t *numbers)
{
    VECTOR_RESERVE(*list, list->count + MAX_ENTRY_BYTES);
    uint8_t *to = list->items + list->count;
#pragma GCC unroll 6
    for (size_t index = 0; index < count; index++)
        to = varint_put(to, numbers[index]);
    list->count = (size_t)(to - list->items);
}

#define PUT(list, ...)                                                                             \
    put_entry(list, sizeof(int64_t[]){__VA_ARGS__} / sizeof(int64_t),                              \
              (const uint64_t *)(int64_t[]){__VA_ARGS__})

/* Lists are short, and have room for whole words. */
HOT_INLINE uint8_t *put_list(uint8_t *to, ByteVector *list)
{
    if (!list || !list->count)
        return to;
    for (size_t at = 0; at < list->count; at += sizeof(uint64_t))
        store_u64(to + at, load_u64(list->items + at));
    to += list->count;
    list->count = 0;
    return varint_put(to, 0);
}

HOT_INLINE void put_step(struct writer *writer, struct call call, ByteVector *deeds,
                         ByteVector *needs)
{
    int64_t change_ns = UNLIKELY(writer->scripts->change) ? row_change_take(&writer->change) : 0;
    uint64_t flags = (deeds && deeds->count ? STEP_HAS_DEEDS : 0) |
                     (needs && needs->count ? STEP_HAS_NEEDS : 0) |
                     (writer->skipped_ns ? STEP_SKIPS_CALLS : 0) |
                     (change_ns ? STEP_CHANGES_WORK : 0);
    uint8_t *to = chunk_writer_begin_step(
        &writer->chunks, MAX_ENTRY_BYTES + (deeds ? deeds->count : 0) + (needs ? needs->count : 0));
    to = varint_put(to, (uint64_t)call.site << STEP_FLAG_BITS | flags);
    to = varint_put(to, (uint64_t)(call.begin_ns - writer->end_ns));
    to = varint_put(to, (uint64_t)(call.end_ns - call.begin_ns));
    to = writer->skipped_ns ? varint_put(to, (uint64_t)writer->skipped_ns) : to;
    to = change_ns ? varint_put_signed(to, change_ns) : to;
    chunk_writer_end_step(&writer->chunks, put_list(put_list(to, deeds), needs));
    writer->end_ns = call.end_ns;
    writer->skipped_ns = 0;
    writer->script->step_count++;
    writer->script->has_needs |= flags & STEP_HAS_NEEDS;
}

/* Takes a step of no length, which has its place in the order of time. */
static void put_mark(struct writer *writer, struct call at, ByteVector *needs)
{
    put_step(writer, (struct call){at.site, at.begin_ns, at.begin_ns}, NULL, needs);
    writer->prelude.inside_ns = 0;
}

static void open_gate(struct writer *writer, const struct call *call, int64_t window, int64_t gate)
{
    PUT(&writer->mark, NEED_TO_OPEN, window, gate);
    put_mark(writer, *call, &writer->mark);
}
