#include "formats/recording_file.h"

#include "formats/checksum.h"
#include "formats/file_io.h"
#include "formats/int_map.h"
#include "formats/varint.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

/* Years on any clock, and far from overflowing a time in nanoseconds. */
#define MAX_RUN_TICKS (1ULL << 58)

static bool is_plausible(const struct recording_header *header)
{
    return header->rank < header->rank_count && header->rank_count <= MAX_RANKS &&
           header->tick_shift < 16 && header->anchors[1].ticks > header->anchors[0].ticks &&
           header->anchors[1].monotonic_ns > header->anchors[0].monotonic_ns &&
           header->anchors[0].monotonic_ns >= 0 && header->start_unix_ns >= 0;
}

static bool read_header(int fd, const char *path, struct recording_header *header, GError **error)
{
    *header = (struct recording_header){0};
    ssize_t size_bytes = fd < 0 ? -1 : pread(fd, header, sizeof *header, 0);
    if (size_bytes < 0)
        return fail_with_errno(error, path);
    if (size_bytes == 0)
        return fail(error, "%s: the file is empty", path);
    if (memcmp(header->magic, RECORDING_MAGIC, MIN(sizeof header->magic, (size_t)size_bytes)) != 0)
        return fail(error, "%s: not a Ranktape recording", path);
    if (header->version > RECORDING_VERSION)
        return fail(error,
                    "%s: format version %" PRIu32 " is newer than this Ranktape, which reads up to "
                    "version %d; upgrade Ranktape",
                    path, header->version, RECORDING_VERSION);
    if ((size_t)size_bytes < sizeof *header)
        return fail(error, "%s: cut off inside its header, after %zd bytes", path, size_bytes);
    if (header->checksum != CHECKSUM_AFTER(header) || !header->version || !is_plausible(header))
        return fail(error, "%s: the header is damaged", path);
    return true;
}

/* Without O_NONBLOCK, a named pipe in the folder would hang us. */
static int open_for_reading(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

bool recording_read_header(const char *path, struct recording_header *header, GError **error)
{
    CLEANUP(close_fd) int fd = open_for_reading(path);
    return read_header(fd, path, header, error);
}

bool recording_has_magic(const char *path)
{
    CLEANUP(close_fd) int fd = open_for_reading(path);
    char magic[sizeof RECORDING_MAGIC - 1];
    return read_at(fd, magic, sizeof magic, 0) && memcmp(magic, RECORDING_MAGIC, sizeof magic) == 0;
}

void recording_file_add_damage(struct recording_file *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(file->damage, g_strdup_printf("%s: %s", file->path, cause));
}

static struct recorded_stream *stream_of(struct recording_file *file, uint16_t id)
{
    if (id == DEFINITIONS_STREAM)
        return &file->definitions;
    if (id == SAMPLES_STREAM)
        return &file->samples;
    while (file->streams.count <= id)
        *VECTOR_ADD(file->streams) = (struct recorded_stream){0};
    return &file->streams.items[id];
}

static bool take_position(struct recording_file *file, const struct block_position *position,
                          uint16_t stream)
{
    const struct recording_header *header = &file->header;
    uint64_t start_time = header->anchors[0].ticks >> header->tick_shift;
    bool is_in_run = position->last_time - start_time <= MAX_RUN_TICKS >> header->tick_shift;
    /* The last time of the definitions is the rank's heartbeat, if it has had one. */
    if (stream == DEFINITIONS_STREAM && !is_in_run)
        return true;
    if (!is_in_run ||
        (stream != DEFINITIONS_STREAM &&
         (position->first_time < start_time || position->last_time < position->first_time)))
        return false;
    file->last_time = MAX(file->last_time, position->last_time);
    return true;
}

static bool take_block(struct recording_file *file, const struct stored_block *block)
{
    const struct block_header *header = &block->header;
    if (block->chunk.size_bytes < sizeof *header || header->checksum != CHECKSUM_AFTER(header) ||
        header->packed_token_bytes > block->chunk.size_bytes - sizeof *header ||
        MAX(header->token_bytes, header->time_bytes) > MAX_BLOCK_BYTES ||
        !take_position(file, &header->position, block->chunk.stream))
        return false;
    if (header->position.anchor.ticks > file->last_anchor.ticks &&
        header->position.anchor.monotonic_ns > file->last_anchor.monotonic_ns)
        file->last_anchor = header->position.anchor;

    struct recorded_stream *stream = stream_of(file, block->chunk.stream);
    *VECTOR_ADD(stream->blocks) = *block;
    /* The rank appended it just before it died, or after we copied it. */
    if (header->position.sequence >= stream->live.position.sequence)
        stream->has_live_block = false;
    return true;
}

static bool take_live_block(struct recording_file *file, uint16_t id, uint64_t offset, size_t size)
{
    struct live_block live, later;
    if (size < sizeof live || !read_at(file->fd, &live, sizeof live, offset))
        return false;
    uint32_t token_bytes = live.committed_token_bytes;
    if (token_bytes == 0)
        return id != DEFINITIONS_STREAM || take_position(file, &live.position, id);
    if (token_bytes > live.token_capacity || live.token_capacity > size - sizeof live ||
        size > MAX_BLOCK_BYTES)
        return false;

    /* A token takes at most one time. */
    size_t time_bytes = MIN(size - sizeof live - live.token_capacity, token_bytes * VARINT_SLACK);
    uint64_t tokens_at = offset + sizeof live;
    g_autofree uint8_t *bytes = g_malloc(token_bytes + time_bytes);
    if (!read_at(file->fd, bytes, token_bytes, tokens_at) ||
        !read_at(file->fd, bytes + token_bytes, time_bytes, tokens_at + live.token_capacity) ||
        !read_at(file->fd, &later, sizeof later, offset))
        return false;
    live.position.last_time = later.position.last_time;
    if (!take_position(file, &live.position, id))
        return false;

    struct recorded_stream *stream = stream_of(file, id);
    if (live.position.sequence < stream->summed_until_block)
        return true;
    g_free(stream->live_bytes);
    stream->live_bytes = g_steal_pointer(&bytes);
    stream->has_live_block = true;
    stream->live = (struct block_header){
        .token_bytes = token_bytes,
        .time_bytes = (uint32_t)time_bytes,
        .position = live.position,
    };
    file->content_hash = hash_number(token_bytes, file->content_hash + live.position.last_time);
    return true;
}

static bool take_requests(struct recording_file *file, uint64_t offset, size_t size_bytes)
{
    uint64_t slot_count;
    if (size_bytes < sizeof(struct live_requests) ||
        !read_at(file->fd, &slot_count, sizeof slot_count, offset) ||
        slot_count > (size_bytes - sizeof(struct live_requests)) / sizeof(struct request_slot))
        return false;
    if (slot_count) {
        file->requests_offset = offset + sizeof(struct live_requests);
        file->request_slot_count = slot_count;
    }
    return true;
}

/* The generation of a sound copy, or 0. */
static uint64_t check_totals(const uint8_t *bytes, size_t room_bytes)
{
    struct totals_copy copy;
    memcpy(&copy, bytes, sizeof copy);
    size_t checked_bytes = sizeof copy - sizeof copy.checksum + copy.size_bytes;
    return copy.size_bytes <= room_bytes - sizeof copy &&
                   copy.checksum == checksum_of(bytes + sizeof copy.checksum, checked_bytes)
               ? copy.generation
               : 0;
}

static bool take_totals(struct recording_file *file, uint64_t offset, size_t size_bytes)
{
    size_t half = size_bytes / 2;
    if (half < sizeof(struct totals_copy) || size_bytes > MAX_BLOCK_BYTES)
        return false;
    if (file->header.state != RECORDING_STOPPED)
        return true;
    g_autofree uint8_t *area = g_malloc0(size_bytes + sizeof(struct total_record) * 2);
    if (!read_at(file->fd, area, size_bytes, offset))
        return false;
    const uint8_t *at =
        check_totals(area + half, half) > check_totals(area, half) ? area + half : area;
    struct totals_copy copy;
    memcpy(&copy, at, sizeof copy);
    if (!check_totals(at, half))
        return copy.generation <= 1; /* the first is yet to be written whole */

    at += sizeof copy;
    for (const uint8_t *end = at + copy.size_bytes; at < end;) {
        struct total_record *record = VECTOR_ADD(file->totals);
        for (size_t field = 0; field < sizeof *record / sizeof(uint64_t); field++)
            ((uint64_t *)record)[field] = varint_take(&at);
        if (record->type == TOTAL_STRETCH && record->stream < MAX_STREAMS)
            stream_of(file, (uint16_t)record->stream)->summed_until_block = record->count;
    }
    file->content_hash += copy.generation;
    return true;
}

static bool take_chunk(struct recording_file *file, const struct stored_block *found)
{
    const struct chunk_header *chunk = &found->chunk;
    if ((chunk->stream >= MAX_STREAMS && chunk->stream < SAMPLES_STREAM) ||
        chunk->padding_bytes > chunk->size_bytes)
        return false;
    if (chunk->type == CHUNK_BLOCK)
        return take_block(file, found);
    if (file->header.state == RECORDING_FINISHED)
        return true;

    uint64_t area_at = found->offset + sizeof *chunk + chunk->padding_bytes;
    size_t area_bytes = chunk->size_bytes - chunk->padding_bytes;
    if (chunk->type == CHUNK_LIVE_BLOCK)
        return take_live_block(file, chunk->stream, area_at, area_bytes);
    if (chunk->type == CHUNK_LIVE_REQUESTS)
        return take_requests(file, area_at, area_bytes);
    if (chunk->type == CHUNK_LIVE_TOTALS)
        return take_totals(file, area_at, area_bytes);
    stream_of(file, chunk->stream)->awaited_offset = area_at;
    stream_of(file, chunk->stream)->awaited_bytes = area_bytes;
    return chunk->type == CHUNK_LIVE_AWAITED;
}

static bool is_chunk_header(const uint8_t *bytes, struct chunk_header *chunk)
{
    memcpy(chunk, bytes, sizeof *chunk);
    return chunk->magic == CHUNK_MAGIC && chunk->checksum == CHECKSUM_AFTER(chunk);
}

static uint64_t find_next_chunk(const struct recording_file *file, uint64_t from)
{
    uint8_t window[32 << 10];
    struct chunk_header chunk;
    while (from + sizeof chunk <= file->size_bytes) {
        size_t size_bytes = MIN(sizeof window, file->size_bytes - from);
        if (!read_at(file->fd, window, size_bytes, from))
            break;
        for (size_t at = 0; at + sizeof chunk <= size_bytes; at++, from++) {
            if (is_chunk_header(window + at, &chunk))
                return from;
        }
    }
    return file->size_bytes;
}

/* Whether the file holds `end` bytes. That of a running rank grows as we read it. */
static bool reaches(struct recording_file *file, uint64_t end)
{
    struct stat status;
    if (end > file->size_bytes && fstat(file->fd, &status) == 0) {
        file->size_bytes = (uint64_t)status.st_size;
        file->touch_ns = status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
    }
    return end <= file->size_bytes;
}

/* A last chunk that the file does not hold whole was being appended, and its content is still in a
 * live block. In a finished file it shows in the size. */
static void walk_chunks(struct recording_file *file)
{
    uint64_t at = sizeof file->header;
    while (reaches(file, at + sizeof(struct chunk_header))) {
        uint8_t bytes[sizeof(struct chunk_header) + sizeof(struct block_header)] = {0};
        struct stored_block found = {.offset = at};
        uint64_t end;
        bool is_sound = read_at(file->fd, bytes, MIN(sizeof bytes, file->size_bytes - at), at) &&
                        is_chunk_header(bytes, &found.chunk);
        if (is_sound) {
            end = at + sizeof found.chunk + found.chunk.size_bytes;
            if (end > file->size_bytes) {
                if (reaches(file, end))
                    continue;
                break;
            }
            memcpy(&found.header, bytes + sizeof found.chunk, sizeof found.header);
            is_sound = take_chunk(file, &found);
        } else {
            end = find_next_chunk(file, at + 1);
        }
        if (!is_sound) {
            file->has_lost_bytes = true;
            recording_file_add_damage(file, "damaged block at bytes %" PRIu64 " to %" PRIu64, at,
                                      end);
        }
        at = end;
    }
    if (file->header.state == RECORDING_FINISHED && file->size_bytes < file->header.final_bytes) {
        file->has_lost_bytes = true;
        recording_file_add_damage(file, "cut off after %" PRIu64 " of %" PRIu64 " bytes",
                                  file->size_bytes, file->header.final_bytes);
    }
}

struct recording_file *recording_file_open(const char *path, GError **error)
{
    g_autoptr(RecordingFile) file = g_new0(struct recording_file, 1);
    file->path = g_strdup(path);
    file->damage = g_ptr_array_new_with_free_func(g_free);
    file->fd = open_for_reading(path);
    if (!read_header(file->fd, path, &file->header, error))
        return NULL;
    file->last_anchor = file->header.anchors[1];
    file->last_time = file->header.anchors[0].ticks >> file->header.tick_shift;
    walk_chunks(file);
    file->content_hash = hash_number(file->size_bytes, file->content_hash + file->header.checksum);
    return g_steal_pointer(&file);
}

static void release_stream(struct recorded_stream *stream)
{
    g_free(stream->blocks.items);
    g_free(stream->live_bytes);
}

void recording_file_close(struct recording_file *file)
{
    release_stream(&file->definitions);
    release_stream(&file->samples);
    g_free(file->totals.items);
    for (size_t id = 0; id < file->streams.count; id++)
        release_stream(&file->streams.items[id]);
    g_free(file->streams.items);
    g_ptr_array_unref(file->damage);
    close_fd(&file->fd);
    g_free(file->path);
    g_free(file);
}

struct request_slot *recording_file_awaited(const struct recording_file *file, uint32_t stream,
                                            size_t *count)
{
    const struct recorded_stream *recorded = &file->streams.items[stream];
    struct live_awaited awaited;
    *count = 0;
    if (recorded->awaited_bytes < sizeof awaited ||
        !read_at(file->fd, &awaited, sizeof awaited, recorded->awaited_offset) ||
        awaited.handle_bytes == 0 || awaited.handle_bytes > sizeof(uint64_t) ||
        awaited.count > (recorded->awaited_bytes - sizeof awaited) / awaited.handle_bytes)
        return NULL;

    g_autofree uint8_t *handles = g_malloc_n(awaited.count, awaited.handle_bytes);
    g_autofree struct request_slot *slots = g_new(struct request_slot, file->request_slot_count);
    if (!read_at(file->fd, handles, (size_t)awaited.count * awaited.handle_bytes,
                 recorded->awaited_offset + sizeof awaited) ||
        !read_at(file->fd, slots, file->request_slot_count * sizeof *slots, file->requests_offset))
        return NULL;

    CLEANUP(int_map_release) struct int_map slot_by_handle = {0};
    for (uint64_t index = 0; index < file->request_slot_count; index++) {
        if (slots[index].handle)
            int_map_get(&slot_by_handle, slots[index].handle - 1)->first = (int64_t)index;
    }
    struct request_slot *open = g_new(struct request_slot, awaited.count);
    for (size_t index = 0; index < awaited.count; index++) {
        uint64_t handle = 0;
        memcpy(&handle, handles + index * awaited.handle_bytes, awaited.handle_bytes);
        const struct int_map_entry *found = int_map_find(&slot_by_handle, handle - 1);
        if (found)
            open[(*count)++] = slots[found->first];
    }
    return open;
}
