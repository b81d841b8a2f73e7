/* Joins the mergers' parts into one timeline. The first merger gathers and writes the tables, while
 * each of the others copies its part into the file. */
#include "formats/checksum.h"
#include "formats/collective_block.h"
#include "formats/file_io.h"
#include "merger/merge.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    /* Two machines must not write to one page of a network file system. */
    PART_ALIGNMENT = 64 << 10,
    COPY_BYTES = 1 << 20,
};

struct assembly {
    struct merge *merge;
    struct timeline_part *parts;
    uint64_t *sizes;
};

static uint64_t lane_total(const struct merge *merge)
{
    return lane_index(merge->row_count, lane_top_level(merge->row_count), 1);
}

static void put_own_tables(struct merge *merge, uint64_t size_bytes, ByteVector *own)
{
    parcel_put_number(own, size_bytes);
    for (uint32_t rank = merge->first_own_rank; rank < merge->end_own_rank; rank++) {
        const struct timeline_rank *record = &merge->ranks[rank].record;
        PARCEL_PUT(own, *record);
        bytes_append(own, merge->rows + record->first_row, record->row_count * sizeof *merge->rows);
    }
    for (uint64_t lane = 0, count = lane_total(merge); lane < count; lane++) {
        if (merge->lanes[lane].tiles.count) {
            parcel_put_number(own, lane);
            PARCEL_PUT(own, merge->lanes[lane]);
        }
    }
    parcel_put_number(own, UINT64_MAX);
    parcel_put_number(own, merge->collective_blocks.count);
    bytes_append(own, merge->collective_blocks.items,
                 merge->collective_blocks.count * sizeof *merge->collective_blocks.items);
    flaws_put(&merge->flaws, own);
    names_put_places(&merge->names, own);
}

static void take_tables(uint32_t from, struct parcel *parcel, void *data)
{
    struct assembly *assembly = data;
    struct merge *merge = assembly->merge;
    assembly->sizes[from] = parcel_take_number(parcel);
    uint32_t end_rank = mergers_first_rank(merge->mergers, from + 1, merge->rank_count);
    for (uint32_t rank = mergers_first_rank(merge->mergers, from, merge->rank_count);
         rank < end_rank; rank++) {
        struct timeline_rank *record = &merge->ranks[rank].record;
        parcel_take(parcel, record, sizeof *record);
        parcel_take(parcel, merge->rows + record->first_row,
                    record->row_count * sizeof *merge->rows);
    }
    for (uint64_t lane; (lane = parcel_take_number(parcel)) != UINT64_MAX;)
        parcel_take(parcel, &merge->lanes[lane], sizeof *merge->lanes);
    for (uint64_t count = parcel_take_number(parcel); count; count--)
        *VECTOR_ADD(merge->collective_blocks) = PARCEL_TAKE(parcel, struct collective_block_entry);
    flaws_take(&merge->flaws, parcel);
    names_take_places(&merge->names, parcel, merge->out, &assembly->parts[from]);
}

static bool copy_part(const struct merge *merge, const char *draft_path, uint64_t size_bytes,
                      uint64_t base, GError **error)
{
    g_autofree uint8_t *buffer = g_malloc(COPY_BYTES);
    int fd = open(draft_path, O_WRONLY | O_CLOEXEC);
    bool is_copied = fd >= 0;
    for (uint64_t at = 0; is_copied && at < size_bytes; at += COPY_BYTES) {
        size_t part = MIN(COPY_BYTES, size_bytes - at);
        is_copied =
            read_at(merge->out_fd, buffer, part, at) && write_at(fd, buffer, part, base + at);
    }
    is_copied &= fd >= 0 && close(fd) == 0;
    return is_copied || fail_with_errno(error, merge->path);
}

static bool write_tables(struct assembly *assembly, GError **error)
{
    struct merge *merge = assembly->merge;
    struct timeline_header *header = &merge->header;
    const struct timeline_trust *trust = &header->trust;
    struct append_file *out = merge->out;
    header->source.is_complete =
        !trust->missing_ranks && !trust->unfinished_ranks && !trust->damaged_blocks;
    g_autofree char *output_folder = g_path_get_dirname(merge->path);
    resolve_symbols(merge, output_folder);

    g_autofree struct timeline_rank *ranks = g_new(struct timeline_rank, merge->rank_count);
    for (uint32_t rank = 0; rank < merge->rank_count; rank++)
        ranks[rank] = merge->ranks[rank].record;
    header->ranks = append_records(out, ranks, merge->rank_count, sizeof *ranks);
    if (merge->mergers->count > 1) {
        header->rows = append_records(out, merge->rows, merge->row_count, sizeof *merge->rows);
        header->parts =
            append_extent(out, assembly->parts, merge->mergers->count * sizeof *assembly->parts);
    }
    header->lanes = append_records(out, merge->lanes, lane_total(merge), sizeof *merge->lanes);
    struct collective_block_entry *blocks = merge->collective_blocks.items;
    if (blocks)
        qsort(blocks, merge->collective_blocks.count, sizeof *blocks, collective_entries_compare);
    header->collectives =
        append_records(out, blocks, merge->collective_blocks.count, sizeof *blocks);
    header->communicators = communicators_write(&merge->communicators, out);
    header->problems = flaws_write(&merge->flaws, &merge->names, out);
    names_write_calls(&merge->names, out, header);
    names_write_places(&merge->names, out, header);
    return append_file_end(out, &header->size_bytes, error);
}

static bool commit(struct timeline_header *header, struct draft_file *draft, GError **error)
{
    memcpy(header->magic, TIMELINE_MAGIC, sizeof header->magic);
    header->version = TIMELINE_VERSION;
    header->checksum = CHECKSUM_AFTER(header);
    if (!write_at(draft->fd, header, sizeof *header, 0))
        return fail_with_errno(error, draft->path);
    /* Renaming over a file makes ext4 write ours out first, which derived data does not need. */
    unlink(draft->path);
    return draft_file_commit(draft, error);
}

bool assemble(struct merge *merge, struct draft_file *draft, GError **error)
{
    struct mergers *mergers = merge->mergers;
    bool is_first = mergers->index == 0;
    uint64_t size_bytes;
    if (!mergers_agree(mergers, append_file_end(merge->out, &size_bytes, error), error))
        return false;
    mergers_sum(mergers, (uint64_t *)&merge->header.trust,
                sizeof merge->header.trust / sizeof(uint64_t));

    g_autofree struct timeline_part *parts = g_new0(struct timeline_part, mergers->count);
    g_autofree uint64_t *sizes = g_new0(uint64_t, mergers->count);
    struct assembly assembly = {merge, parts, sizes};
    CLEANUP(bytes_release) ByteVector bytes = {0};
    if (!is_first)
        put_own_tables(merge, size_bytes, &bytes);
    mergers_gather(mergers, &bytes, take_tables, &assembly);

    bytes.count = 0;
    for (uint32_t part = 1; is_first && part < mergers->count; part++) {
        parts[part].base = append_file_skip(merge->out, sizes[part], PART_ALIGNMENT);
        parcel_put_number(&bytes, parts[part].base);
    }
    parcel_put_text(&bytes, is_first ? draft->draft_path : "");
    mergers_broadcast(mergers, &bytes);
    const uint64_t *bases = (const uint64_t *)bytes.items;
    bool is_written = is_first ? write_tables(&assembly, error)
                               : copy_part(merge, (const char *)(bases + mergers->count - 1),
                                           size_bytes, bases[mergers->index - 1], error);
    return mergers_agree(mergers, is_written, error) &&
           mergers_agree(mergers, !is_first || commit(&merge->header, draft, error), error);
}
