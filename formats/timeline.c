#include "formats/timeline.h"

#include "formats/checksum.h"
#include "formats/error.h"
#include "formats/file_io.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    GRANULE_SHIFT = 16, /* the kernel maps this much around each page that is touched */
    SLICES = 16,
    TOUCHES_PER_MEASURE = 8,
    DRAFT_RESIDENT_BYTES = 48 << 20,
    RESIDENT_BYTES = 160 << 20, /* more than the frames of a few hundred lanes touch */
};

struct timeline_mapping {
    const uint8_t *bytes;
    size_t size_bytes;
    atomic_bool is_damaged;
    size_t touches_per_slice;
    atomic_size_t touch_count;
    atomic_size_t next_slice;
    bool is_measured;
    GMutex measuring; /* for the next two */
    size_t measured_granules;
    size_t grown_granules;
    const void *_Atomic *checked_numbers; /* by part and numbering */
    atomic_bool is_resident[];            /* by granule */
};

/* Mapped pages count as the process's memory, so give them back: a slice of the file at a time,
 * lest one frame pay for all. They stay in the page cache, and pointers into them stay valid. */
static void give_back_slice(struct timeline_mapping *mapping, size_t slice)
{
    size_t granule_count = (mapping->size_bytes >> GRANULE_SHIFT) + 1;
    size_t first = granule_count * slice / SLICES, end = granule_count * (slice + 1) / SLICES;
    for (size_t at = first; at < end; at++)
        atomic_store_explicit(&mapping->is_resident[at], false, memory_order_relaxed);
    madvise((void *)(mapping->bytes + (first << GRANULE_SHIFT)),
            MIN(end << GRANULE_SHIFT, mapping->size_bytes) - (first << GRANULE_SHIFT),
            MADV_DONTNEED);
}

void timeline_limit_residence(const struct timeline *timeline, size_t size_bytes)
{
    timeline->mapping->touches_per_slice = (size_bytes >> GRANULE_SHIFT) / SLICES;
    timeline->mapping->is_measured = true;
}

void timeline_give_back(const struct timeline *timeline)
{
    for (size_t slice = 0; slice < SLICES; slice++)
        give_back_slice(timeline->mapping, slice);
}

/* Of all the files that this process maps. */
static size_t resident_granules(void)
{
    char text[128];
    size_t page_count = 0;
    read_short_file("/proc/self/statm", text, sizeof text);
    char *next = text;
    for (int field = 0; field < 3; field++)
        page_count = g_ascii_strtoull(next, &next, 10);
    return page_count * (size_t)getpagesize() >> GRANULE_SHIFT;
}

/* One touch may map up to 2 MiB, if the page cache holds the file in such pieces. */
static void give_back_by_measure(struct timeline_mapping *mapping)
{
    g_mutex_lock(&mapping->measuring);
    size_t now = resident_granules();
    mapping->grown_granules += MAX(now - MIN(now, mapping->measured_granules), TOUCHES_PER_MEASURE);
    size_t slice_count = MIN(mapping->grown_granules / mapping->touches_per_slice, SLICES);
    mapping->grown_granules %= mapping->touches_per_slice;
    for (size_t count = 0; count < slice_count; count++)
        give_back_slice(mapping, ++mapping->next_slice % SLICES);
    mapping->measured_granules = slice_count ? resident_granules() : now;
    g_mutex_unlock(&mapping->measuring);
}

static void note_use(struct timeline_mapping *mapping, uint64_t offset, size_t size_bytes)
{
    for (uint64_t at = offset >> GRANULE_SHIFT; at <= (offset + size_bytes) >> GRANULE_SHIFT;
         at++) {
        if (atomic_load_explicit(&mapping->is_resident[at], memory_order_relaxed))
            continue;
        atomic_store_explicit(&mapping->is_resident[at], true, memory_order_relaxed);
        size_t touch_count = ++mapping->touch_count;
        if (mapping->is_measured && touch_count % TOUCHES_PER_MEASURE == 0)
            give_back_by_measure(mapping);
        else if (!mapping->is_measured && touch_count % mapping->touches_per_slice == 0)
            give_back_slice(mapping, ++mapping->next_slice % SLICES);
    }
}

void timeline_mark_damaged(const struct timeline *timeline)
{
    timeline->mapping->is_damaged = true;
}

static const uint8_t *bytes_at(const struct timeline *timeline, uint64_t offset, size_t size_bytes)
{
    struct timeline_mapping *mapping = timeline->mapping;
    size_t usable_bytes = mapping->size_bytes - TIMELINE_SLACK_BYTES;
    /* A merger's draft holds only its own part. */
    uint64_t part = offset >> PART_SHIFT;
    offset -= part << PART_SHIFT;
    offset += part < timeline->part_count ? timeline->parts[part].base : 0;
    if (offset > usable_bytes || size_bytes > usable_bytes - offset || offset % 8 != 0)
        return NULL;
    note_use(mapping, offset, size_bytes);
    return mapping->bytes + offset;
}

const uint8_t *timeline_bytes(const struct timeline *timeline, struct extent extent)
{
    const uint8_t *bytes = bytes_at(timeline, extent.offset, extent.size_bytes);
    if (bytes && checksum_of(bytes, extent.size_bytes) == extent.checksum)
        return bytes;
    timeline_mark_damaged(timeline);
    return NULL;
}

struct table_input timeline_tables(const struct timeline *timeline, struct extent extent)
{
    const uint8_t *bytes = timeline_bytes(timeline, extent);
    return (struct table_input){bytes, bytes ? bytes + extent.size_bytes : NULL};
}

struct renumbering timeline_renumbering(const struct timeline *timeline, struct extent content,
                                        enum part_numbers which)
{
    uint64_t part = content.offset >> PART_SHIFT;
    if (!part || part >= timeline->part_count)
        return (struct renumbering){0};
    struct extent extent = timeline->parts[part].numbers[which];
    const void *_Atomic *checked =
        &timeline->mapping->checked_numbers[part * PART_NUMBERINGS + which];
    if (!*checked)
        *checked = timeline_bytes(timeline, extent);
    return (struct renumbering){*checked, *checked ? extent.size_bytes / sizeof(uint32_t) : 0};
}

void timeline_read_record(const struct timeline *timeline, struct record_list list, uint64_t index,
                          void *record, size_t record_bytes)
{
    const uint32_t *stored =
        index < list.count
            ? (const uint32_t *)bytes_at(timeline, list.offset + index * record_bytes, record_bytes)
            : NULL;
    if (stored && *stored == checksum_of(stored + 1, record_bytes - sizeof *stored)) {
        memcpy(record, stored, record_bytes);
    } else {
        memset(record, 0, record_bytes);
        timeline_mark_damaged(timeline);
    }
}

uint64_t timeline_call_count(const struct timeline *timeline)
{
    uint64_t call_count = 0;
    for (uint32_t kind = 0; kind < timeline->kind_count; kind++)
        call_count += timeline->kinds[kind].count;
    return call_count;
}

struct timeline_rank timeline_rank(const struct timeline *timeline, uint32_t rank)
{
    return TIMELINE_RECORD(timeline, struct timeline_rank, timeline->header.ranks, rank);
}

struct timeline_row timeline_row(const struct timeline *timeline, uint32_t row)
{
    return TIMELINE_RECORD(timeline, struct timeline_row, timeline->header.rows, row);
}

struct timeline_place timeline_place(const struct timeline *timeline, uint32_t place)
{
    struct timeline_place found =
        TIMELINE_RECORD(timeline, struct timeline_place, timeline->header.places, place);
    found.inlined_into = found.inlined_into > place ? found.inlined_into : 0;
    return found;
}

struct timeline_frame timeline_frame(const struct timeline *timeline, uint32_t frame)
{
    struct timeline_frame found =
        TIMELINE_RECORD(timeline, struct timeline_frame, timeline->header.frames, frame);
    found.caller = found.caller < frame ? found.caller : 0;
    return found;
}

const int32_t *timeline_members(const struct timeline *timeline,
                                const struct timeline_communicator *communicator)
{
    return communicator->members.size_bytes == communicator->size * sizeof(int32_t)
               ? (const int32_t *)timeline_bytes(timeline, communicator->members)
               : NULL;
}

char *timeline_path_in_cache(uint64_t recording_id)
{
    return g_strdup_printf("%s/ranktape/%016" PRIx64 "/" TIMELINE_FILE_NAME, g_get_user_cache_dir(),
                           recording_id);
}

bool timeline_kind_is_mpi(const struct timeline *timeline, uint32_t kind)
{
    return kind >= KIND_FIRST_CALL && kind < timeline->kind_count &&
           class_is_mpi(timeline->kinds[kind].call_class);
}

const char *timeline_text(const struct timeline *timeline, uint32_t offset)
{
    return offset < timeline->header.text.size_bytes ? timeline->text + offset : "";
}

const char *timeline_kind_name(const struct timeline *timeline, uint32_t kind)
{
    return kind < timeline->kind_count ? timeline_text(timeline, timeline->kinds[kind].name) : "";
}

bool timeline_check(const struct timeline *timeline, GError **error)
{
    return !timeline->mapping->is_damaged ||
           fail(error, "%s: the timeline is damaged; trace-merge builds it again", timeline->path);
}

static bool tables_are_sound(const struct timeline *timeline)
{
    const struct timeline_header *header = &timeline->header;
    if (!timeline->text || !timeline->kinds || !timeline->sites || !timeline->problems ||
        !header->text.size_bytes || timeline->text[header->text.size_bytes - 1] ||
        timeline->kind_count < KIND_FIRST_CALL || timeline->kind_count > MAX_KINDS ||
        !timeline->site_count || !timeline->rank_count || !timeline->row_count ||
        header->root_shift > 62 - TILE_SHIFT || header->duration_ns <= 0 ||
        header->duration_ns > (int64_t)TILE_CELLS << header->root_shift)
        return false;
    for (uint32_t site = 0; site < timeline->site_count; site++) {
        if (timeline->sites[site].kind >= timeline->kind_count)
            return false;
    }
    for (uint32_t kind = 0; kind < timeline->kind_count; kind++) {
        if (timeline->kinds[kind].present_bit >= PRESENT_BITS)
            return false;
    }
    return true;
}

struct timeline *timeline_open_draft(int fd, const struct timeline_header *header, const char *path,
                                     GError **error)
{
    void *bytes = mmap(NULL, header->size_bytes, PROT_READ, MAP_SHARED, fd, 0);
    if (bytes == MAP_FAILED) {
        fail_with_errno(error, path);
        return NULL;
    }
    /* One huge page would be 32 granules. */
    madvise(bytes, header->size_bytes, MADV_NOHUGEPAGE);

    g_autoptr(Timeline) timeline = g_new(struct timeline, 1);
    *timeline = (struct timeline){
        .header = *header,
        .path = g_strdup(path),
        .rank_count = (uint32_t)header->ranks.count,
        .row_count = (uint32_t)header->rows.count,
        .kind_count = header->kinds.size_bytes / sizeof(struct timeline_kind),
        .site_count = header->sites.size_bytes / sizeof(struct timeline_site),
        .problem_count = header->problems.size_bytes / sizeof(uint32_t),
        .mapping =
            g_malloc0(sizeof(struct timeline_mapping) + (header->size_bytes >> GRANULE_SHIFT) + 1),
    };
    timeline->mapping->bytes = bytes;
    timeline->mapping->size_bytes = header->size_bytes;
    timeline->mapping->touches_per_slice =
        ((header->version ? RESIDENT_BYTES : DRAFT_RESIDENT_BYTES) >> GRANULE_SHIFT) / SLICES;
    timeline->text = (const char *)timeline_bytes(timeline, header->text);
    timeline->kinds = (const struct timeline_kind *)timeline_bytes(timeline, header->kinds);
    timeline->sites = (const struct timeline_site *)timeline_bytes(timeline, header->sites);
    timeline->problems = (const uint32_t *)timeline_bytes(timeline, header->problems);
    if (header->parts.size_bytes &&
        (timeline->parts = (const struct timeline_part *)timeline_bytes(timeline, header->parts)))
        timeline->part_count = header->parts.size_bytes / sizeof *timeline->parts;
    timeline->mapping->checked_numbers =
        g_malloc0_n(timeline->part_count, PART_NUMBERINGS * sizeof(void *));
    if (!tables_are_sound(timeline))
        timeline_mark_damaged(timeline);
    return timeline_check(timeline, error) ? g_steal_pointer(&timeline) : NULL;
}

static bool read_header(int fd, const char *path, struct timeline_header *header, GError **error)
{
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return fail_with_errno(error, path);
    if (!read_at(fd, header, sizeof *header, 0) ||
        memcmp(header->magic, TIMELINE_MAGIC, sizeof header->magic) != 0 ||
        header->version != TIMELINE_VERSION || header->checksum != CHECKSUM_AFTER(header) ||
        header->size_bytes != (uint64_t)status.st_size)
        return fail(error, "%s: not a whole timeline of this version of Ranktape", path);
    return true;
}

struct timeline *timeline_open_fd(int fd, const char *path, GError **error)
{
    struct timeline_header header = {0};
    return read_header(fd, path, &header, error) ? timeline_open_draft(fd, &header, path, error)
                                                 : NULL;
}

struct timeline *timeline_open(const char *path, GError **error)
{
    CLEANUP(close_fd) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return timeline_open_fd(fd, path, error);
}

void timeline_close(struct timeline *timeline)
{
    if (!timeline)
        return;
    munmap((void *)timeline->mapping->bytes, timeline->mapping->size_bytes);
    g_free((void *)timeline->mapping->checked_numbers);
    g_free(timeline->mapping);
    g_free(timeline->path);
    g_free(timeline->recording_path);
    g_free(timeline);
}

bool timeline_has_ending(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && g_ascii_strcasecmp(dot, TIMELINE_ENDING) == 0;
}
