#include "formats/gzip.h"

#include "formats/file_io.h"

#include <errno.h>
#include <fcntl.h>
#include <isa-l/igzip_lib.h>
#include <unistd.h>

#define GZIP_MAGIC "\x1f\x8b"
#define DAMAGED "the compressed data is damaged or cut off"

enum {
    MAGIC_BYTES = sizeof GZIP_MAGIC - 1,
    INPUT_BYTES = 1 << 20,
    LEAST_INPUT_BYTES = 128 << 10, /* ISA-L misreads a member's header that comes in two parts */
    MOST_MEMBER_BYTES = 64 << 20,
    WRAPPER_BYTES = 1024, /* beside 5 for each 64 KiB of text that cannot be compressed */
};

struct inflater {
    struct inflate_state state;
    bool has_all_input;
    bool is_in_member;
    uint8_t input[INPUT_BYTES];
};

bool gzip_open(struct gzip_reader *reader, const char *path)
{
    *reader = (struct gzip_reader){open(path, O_RDONLY | O_CLOEXEC)};
    char magic[MAGIC_BYTES];
    if (reader->fd >= 0 && read_at(reader->fd, magic, sizeof magic, 0) &&
        memcmp(magic, GZIP_MAGIC, sizeof magic) == 0) {
        reader->inflater = g_new0(struct inflater, 1);
        isal_inflate_init(&reader->inflater->state);
        reader->inflater->state.next_in = reader->inflater->input;
    }
    return reader->fd >= 0;
}

void gzip_release(struct gzip_reader *reader)
{
    close_fd(&reader->fd);
    g_free(reader->inflater);
}

static size_t read_plain(struct gzip_reader *reader, uint8_t *to, size_t most_bytes)
{
    ssize_t count = TEMP_FAILURE_RETRY(read(reader->fd, to, most_bytes));
    if (count < 0) {
        reader->fault = g_strerror(errno);
        return 0;
    }
    reader->offset += (size_t)count;
    return (size_t)count;
}

static void top_up(struct gzip_reader *reader)
{
    struct inflater *inflater = reader->inflater;
    struct inflate_state *state = &inflater->state;
    while (state->avail_in < LEAST_INPUT_BYTES && !inflater->has_all_input) {
        state->next_in = memmove(inflater->input, state->next_in, state->avail_in);
        size_t count =
            read_plain(reader, state->next_in + state->avail_in, INPUT_BYTES - state->avail_in);
        state->avail_in += (uint32_t)count;
        inflater->has_all_input = !count;
    }
}

/* Tapes pad a file with zeros, and editors with line breaks. Anything else must be a member, or
 * damage to a header would silently end the file. */
static void seek_member(struct inflater *inflater)
{
    struct inflate_state *state = &inflater->state;
    if (!*state->next_in || g_ascii_isspace(*state->next_in)) {
        state->next_in++;
        state->avail_in--;
        return;
    }
    isal_inflate_reset(state);
    state->crc_flag = ISAL_GZIP;
    inflater->is_in_member = true;
}

static void inflate_some(struct gzip_reader *reader)
{
    struct inflater *inflater = reader->inflater;
    struct inflate_state *state = &inflater->state;
    bool is_well = isal_inflate(state) == ISAL_DECOMP_OK;
    inflater->is_in_member = state->block_state != ISAL_BLOCK_FINISH;
    if (!is_well || (inflater->is_in_member && inflater->has_all_input && state->avail_out))
        reader->fault = DAMAGED;
}

size_t gzip_read(struct gzip_reader *reader, uint8_t *to, uint32_t most_bytes)
{
    struct inflater *inflater = reader->inflater;
    if (!inflater)
        return read_plain(reader, to, most_bytes);
    struct inflate_state *state = &inflater->state;
    state->next_out = to;
    state->avail_out = most_bytes;
    while (state->avail_out) {
        top_up(reader);
        if (reader->fault || (!inflater->is_in_member && !state->avail_in))
            break;
        if (inflater->is_in_member)
            inflate_some(reader);
        else
            seek_member(inflater);
    }
    return most_bytes - state->avail_out;
}

void gzip_compress(const ByteVector *text, ByteVector *packed)
{
    g_autofree struct isal_zstream *stream = g_new(struct isal_zstream, 1);
    g_autofree uint8_t *tables = g_malloc(ISAL_DEF_LVL1_DEFAULT);
    packed->count = 0;
    for (size_t done = 0; done < text->count; done += MOST_MEMBER_BYTES) {
        isal_deflate_stateless_init(stream);
        stream->gzip_flag = IGZIP_GZIP;
        stream->level = 1;
        stream->level_buf = tables;
        stream->level_buf_size = ISAL_DEF_LVL1_DEFAULT;
        stream->end_of_stream = true;
        stream->next_in = text->items + done;
        stream->avail_in = (uint32_t)MIN(text->count - done, MOST_MEMBER_BYTES);
        stream->avail_out = stream->avail_in + stream->avail_in / 1024 + WRAPPER_BYTES;
        VECTOR_RESERVE(*packed, packed->count + stream->avail_out);
        stream->next_out = packed->items + packed->count;
        int status = isal_deflate_stateless(stream);
        g_assert(status == COMP_OK);
        packed->count += stream->total_out;
    }
}
