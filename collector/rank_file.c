#include "collector/rank_file.h"

#include "collector/disk_space.h"
#include "collector/job_folder.h"
#include "collector/settings.h"
#include "collector/shelter.h"
#include "collector/signals.h"
#include "collector/warn.h"
#include "formats/file_io.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* Above this, the spent live areas are a few percent of the file, and copying takes long. */
    MAX_COMPACTED_BYTES = 8 << 20,
};

static struct {
    pthread_mutex_t lock;
    atomic_bool is_open;
    atomic_bool is_full;
    bool may_fill;
    int fd;
    struct stat identity;
    uint64_t size_bytes;
    uint64_t max_bytes;
    struct disk_space space;
    struct recording_header header;
    struct block_packer *packer;
    struct job_folder folder;
    char path[PATH_MAX];
} file = {.lock = PTHREAD_MUTEX_INITIALIZER, .fd = -1};

static int enter(void)
{
    int saved_errno = errno;
    pthread_mutex_lock(&file.lock);
    return saved_errno;
}

static void leave(const int *saved_errno)
{
    pthread_mutex_unlock(&file.lock);
    errno = *saved_errno;
}

#define LOCK_FILE                                                                                  \
    HOLD_SIGNALS;                                                                                  \
    CLEANUP(leave) int saved_errno __attribute__((unused)) = enter()

/* A program that closes every descriptor may since have opened its own file under our number. */
static bool still_owns_descriptor(void)
{
    struct stat now;
    if (fstat(file.fd, &now) == 0 && now.st_ino == file.identity.st_ino &&
        now.st_dev == file.identity.st_dev)
        return true;
    errno = EBADF;
    return false;
}

/* Otherwise `errno` holds the cause for stop(). */
static bool may_grow_by(size_t size_bytes)
{
    if (!disk_space_allows_file_of(file.size_bytes + size_bytes) || !still_owns_descriptor())
        return false;
    if (file.size_bytes + size_bytes > file.max_bytes)
        errno = STOPPED_AT_MAX_SIZE;
    else if (!disk_space_take(&file.space, file.fd, size_bytes))
        errno = STOPPED_AT_RESERVE;
    else
        return true;
    return false;
}

static bool write_header(int fd, enum recording_state state, uint64_t final_bytes)
{
    file.header.state = state;
    file.header.final_bytes = final_bytes;
    seal_recording_header(&file.header);
    return write_at(fd, &file.header, sizeof file.header, 0);
}

static void report(int cause, const char *consequence)
{
    file.header.stop_cause = (uint32_t)cause;
    if (file.size_bytes > 0 && still_owns_descriptor())
        (void)write_header(file.fd, RECORDING_STOPPED, 0);
    if (job_folder_claim_warning(&file.folder))
        warn_user("cannot write %s: %s. The program runs on, %s", file.folder.path,
                  stop_cause_text(cause), consequence);
}

static bool stop(int cause)
{
    if (atomic_exchange(&file.is_open, false))
        report(cause, file.may_fill ? "but its recording ends here" : "unrecorded");
    return false;
}

static bool fill(int cause)
{
    if (!file.may_fill || cause == ENOMEM || cause == EBADF)
        return stop(cause);
    file.is_full = true;
    report(cause, "and only its totals are kept from here");
    return false;
}

bool rank_file_create(const struct recording_header *header)
{
    LOCK_FILE;
    file.is_open = true;
    file.header = *header;
    file.header.is_disturbed = settings.disturbance != NULL;
    file.max_bytes = settings.max_file_bytes;
    file.space.rank_count = header->rank_count;
    file.fd = job_folder_create_file(&file.folder, header, file.path);
    if (file.fd < 0 || fstat(file.fd, &file.identity) != 0 || !may_grow_by(sizeof *header) ||
        !write_header(file.fd, RECORDING_RUNNING, 0))
        return stop(errno);
    file.size_bytes = sizeof *header;
    file.packer = block_packer_new(2 * LIVE_COLUMN_BYTES);
    return file.packer || stop(ENOMEM);
}

bool rank_file_is_open(void)
{
    return file.is_open;
}

bool rank_file_is_full(void)
{
    return file.is_open && file.is_full;
}

const char *rank_file_job_folder(void)
{
    return file.folder.job_path;
}

void rank_file_may_fill(void)
{
    file.may_fill = true;
}

static bool append_block(const struct block_content *content)
{
    if (!file.is_open || file.is_full)
        return false;
    size_t chunk_bytes;
    const uint8_t *chunk = block_packer_pack(file.packer, content, &chunk_bytes);
    if (!chunk)
        return stop(ENOMEM);
    if (!may_grow_by(chunk_bytes) || !write_at(file.fd, chunk, chunk_bytes, file.size_bytes))
        return fill(errno);
    file.size_bytes += chunk_bytes;
    return true;
}

struct block_request {
    const struct block_content *content;
    bool is_appended;
};

static void serve_block(void *data)
{
    struct block_request *request = data;
    LOCK_FILE;
    request->is_appended = append_block(request->content);
}

bool rank_file_append_block(const struct block_content *content)
{
    struct block_request request = {content};
    shelter_run(serve_block, &request);
    return request.is_appended;
}

static uint8_t *append_area(enum chunk_type type, uint16_t stream, size_t size_bytes)
{
    uint64_t payload_at = file.size_bytes + sizeof(struct chunk_header);
    uint32_t padding_bytes = (uint32_t)(-payload_at % AREA_ALIGNMENT);
    struct chunk_header chunk = {
        .type = (uint16_t)type,
        .stream = stream,
        .size_bytes = (uint32_t)(padding_bytes + size_bytes),
        .padding_bytes = padding_bytes,
    };
    seal_chunk_header(&chunk);
    if (size_bytes > UINT32_MAX / 2) {
        errno = ENOMEM;
        return NULL;
    }
    if (!may_grow_by(sizeof chunk + chunk.size_bytes) ||
        !write_at(file.fd, &chunk, sizeof chunk, file.size_bytes))
        return NULL;

    /* Without its blocks reserved, a store to the mapping on a full disk raises SIGBUS. */
    do
        errno = posix_fallocate(file.fd, (off_t)payload_at, chunk.size_bytes);
    while (errno == EINTR);
    if (errno)
        return NULL;
    file.size_bytes = payload_at + chunk.size_bytes;

    uint64_t area_at = payload_at + padding_bytes;
    uint64_t into_page = area_at % (uint64_t)sysconf(_SC_PAGESIZE);
    uint8_t *pages = mmap(NULL, into_page + size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.fd,
                          (off_t)(area_at - into_page));
    return pages == MAP_FAILED ? NULL : pages + into_page;
}

struct area_request {
    enum chunk_type type;
    uint16_t stream;
    size_t size_bytes;
    void *area;
};

static void serve_area(void *data)
{
    struct area_request *request = data;
    LOCK_FILE;
    if (!file.is_open)
        return;
    void *area =
        file.is_full ? NULL : append_area(request->type, request->stream, request->size_bytes);
    if (!area && !file.is_full)
        fill(errno);
    if (!area && file.is_full && !(area = calloc(1, request->size_bytes)))
        stop(ENOMEM);
    request->area = area;
}

void *rank_file_map_area(enum chunk_type type, uint16_t stream, size_t size_bytes)
{
    struct area_request request = {type, stream, size_bytes};
    shelter_run(serve_area, &request);
    return request.area;
}

static void serve_stop(void *cause)
{
    LOCK_FILE;
    stop(*(int *)cause);
}

void rank_file_stop(int cause)
{
    shelter_run(serve_stop, &cause);
}

static bool copy_blocks(int to_fd)
{
    uint64_t copied_bytes = sizeof file.header;
    uint8_t piece[16 << 10];
    for (uint64_t at = sizeof file.header; at < file.size_bytes;) {
        struct chunk_header chunk;
        if (!read_at(file.fd, &chunk, sizeof chunk, at))
            return false;
        uint64_t end = at + sizeof chunk + chunk.size_bytes;
        while (chunk.type == CHUNK_BLOCK && at < end) {
            size_t size_bytes = end - at < sizeof piece ? end - at : sizeof piece;
            if (!read_at(file.fd, piece, size_bytes, at) ||
                !write_at(to_fd, piece, size_bytes, copied_bytes))
                return false;
            at += size_bytes;
            copied_bytes += size_bytes;
        }
        at = end;
    }
    return write_header(to_fd, RECORDING_FINISHED, copied_bytes);
}

/* Replaces the file with a copy that lacks the spent live areas. On failure it stays as it is. */
static void compact(void)
{
    char path[PATH_MAX + 8];
    snprintf(path, sizeof path, "%s.part", file.path);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return;
    bool is_copied = copy_blocks(fd);
    if (close(fd) != 0 || !is_copied || rename(path, file.path) != 0)
        unlink(path);
}

void rank_file_finish(void)
{
    LOCK_FILE;
    if (!file.is_open || file.is_full) {
        file.is_open = false;
        return;
    }
    if (!may_grow_by(0) || !write_header(file.fd, RECORDING_FINISHED, file.size_bytes)) {
        stop(errno);
        return;
    }
    if (file.size_bytes <= MAX_COMPACTED_BYTES)
        compact();
    /* A network file system may report a failed write only now. */
    if (close(file.fd) != 0)
        stop(errno);
    file.is_open = false;
    block_packer_free(file.packer);
}

void rank_file_disown(void)
{
    file.is_open = false;
}
