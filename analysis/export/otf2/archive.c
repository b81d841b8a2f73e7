/* libotf2 searches all the locations of a handle for each new one. So the locations are written
 * through a series of handles, each like a further process of a parallel writer. */
#include "analysis/export/otf2/archive.h"

#include "merger/import/otf2/conventions.h"

enum {
    MEMBER_BYTES = 10, /* the most that one takes in a group's definition */
    LOCATIONS_PER_PART = 128,
};

/* The library dictates the callbacks' parameters. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

static OTF2_FlushType allow_flush(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                  void *caller, bool is_final)
{
    return library_failure() ? OTF2_NO_FLUSH : OTF2_FLUSH;
}

/* The library writes a buffer out when it is denied another chunk. */
static void *give_one_chunk(void *data, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                            uint64_t size_bytes)
{
    return *chunk ? NULL : (*chunk = g_malloc(size_bytes));
}

static void take_chunk_back(void *data, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                            bool is_final)
{
    g_clear_pointer(chunk, g_free);
}

static OTF2_CallbackCode count_writers(void *data, OTF2_CollectiveContext *context, uint32_t *count)
{
    *count = 2;
    return OTF2_CALLBACK_SUCCESS;
}

/* Only a part has a context. */
static OTF2_CallbackCode give_rank(void *data, OTF2_CollectiveContext *context, uint32_t *rank)
{
    *rank = context != NULL;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode skip_barrier(void *data, OTF2_CollectiveContext *context)
{
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode broadcast(void *data, OTF2_CollectiveContext *context, void *values,
                                   uint32_t count, OTF2_Type type, uint32_t root)
{
    struct archive *archive = data;
    if (root || type < OTF2_TYPE_UINT8 || type > OTF2_TYPE_INT64)
        return OTF2_CALLBACK_ERROR;
    /* The integers come as 1, 2, 4 and 8 bytes, unsigned and then signed. */
    size_t size_bytes = (size_t)count << (type - OTF2_TYPE_UINT8) % 4;
    if (!context) {
        bytes_append(&archive->broadcasts, values, size_bytes);
        return OTF2_CALLBACK_SUCCESS;
    }
    if (size_bytes > archive->broadcasts.count - archive->heard_bytes)
        return OTF2_CALLBACK_ERROR;
    memcpy(values, archive->broadcasts.items + archive->heard_bytes, size_bytes);
    archive->heard_bytes += size_bytes;
    return OTF2_CALLBACK_SUCCESS;
}

/* The library demands these, but uses them only for SIONlib's files. */
static OTF2_CallbackCode refuse_exchange(void *data, OTF2_CollectiveContext *context,
                                         const void *in, void *out, uint32_t count, OTF2_Type type,
                                         uint32_t root)
{
    return OTF2_CALLBACK_ERROR;
}

static OTF2_CallbackCode refuse_gatherv(void *data, OTF2_CollectiveContext *context, const void *in,
                                        uint32_t count, void *out, const uint32_t *counts,
                                        OTF2_Type type, uint32_t root)
{
    return OTF2_CALLBACK_ERROR;
}

static OTF2_CallbackCode refuse_scatterv(void *data, OTF2_CollectiveContext *context,
                                         const void *in, const uint32_t *counts, void *out,
                                         uint32_t count, OTF2_Type type, uint32_t root)
{
    return OTF2_CALLBACK_ERROR;
}
/* NOLINTEND(misc-unused-parameters) */

static OTF2_Archive *open_handle(struct archive *archive, bool is_part, uint64_t definition_bytes)
{
    static const OTF2_FlushCallbacks flushing = {allow_flush};
    static const OTF2_MemoryCallbacks memory = {give_one_chunk, take_chunk_back};
    static const OTF2_CollectiveCallbacks exchanges = {
        .otf2_get_size = count_writers,
        .otf2_get_rank = give_rank,
        .otf2_barrier = skip_barrier,
        .otf2_bcast = broadcast,
        .otf2_gather = refuse_exchange,
        .otf2_gatherv = refuse_gatherv,
        .otf2_scatter = refuse_exchange,
        .otf2_scatterv = refuse_scatterv,
    };
    OTF2_Archive *handle =
        OTF2_Archive_Open(archive->folder, archive->name, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                          definition_bytes, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(handle, &flushing, NULL);
    OTF2_Archive_SetMemoryCallbacks(handle, &memory, NULL);
    archive->heard_bytes = 0;
    OTF2_Archive_SetCollectiveCallbacks(handle, &exchanges, archive,
                                        is_part ? (OTF2_CollectiveContext *)archive : NULL, NULL);
    return handle;
}

void archive_create(struct archive *archive, const char *path, uint32_t location_count)
{
    g_auto(GStrv) parts = archive_list_parts(path);
    *archive =
        (struct archive){g_path_get_dirname(path), g_path_get_basename(parts[ARCHIVE_FOLDER])};
    uint64_t definition_bytes = OTF2_CHUNK_SIZE_MIN;
    while (definition_bytes < (uint64_t)MEMBER_BYTES * location_count)
        definition_bytes *= 2;
    library_listen();
    archive->whole = open_handle(archive, false, definition_bytes);
    OTF2_Archive_SetCreator(archive->whole, CREATOR_NAME " " RANKTAPE_VERSION);
}

/* A location's own definitions are empty, so its file is the same whatever the size of a chunk, and
 * the least takes least time to clear. */
static void open_part(struct archive *archive)
{
    archive->part = open_handle(archive, true, OTF2_CHUNK_SIZE_MIN);
    OTF2_Archive_OpenEvtFiles(archive->part);
    OTF2_Archive_OpenDefFiles(archive->part);
}

static void close_part(struct archive *archive)
{
    OTF2_Archive_CloseEvtFiles(archive->part);
    OTF2_Archive_CloseDefFiles(archive->part);
    OTF2_Archive_Close(g_steal_pointer(&archive->part));
}

bool archive_open_location(struct archive *archive, OTF2_LocationRef location)
{
    if (!archive->part)
        open_part(archive);
    archive->location = location;
    archive->events = OTF2_Archive_GetEvtWriter(archive->part, location);
    return archive->events && !library_failure();
}

static void close_files(void *data)
{
    struct archive *archive = data;
    OTF2_Archive_CloseEvtWriter(archive->part, archive->events);
    OTF2_Archive_CloseDefWriter(archive->part,
                                OTF2_Archive_GetDefWriter(archive->part, archive->location));
    if (++archive->closed_count % LOCATIONS_PER_PART == 0)
        close_part(archive);
}

bool archive_close_location(struct archive *archive, uint64_t *event_count)
{
    OTF2_EvtWriter_GetNumberOfEvents(archive->events, event_count);
    return library_close_safely(close_files, archive);
}

static void close_handles(void *data)
{
    struct archive *archive = data;
    if (archive->part)
        close_part(archive);
    OTF2_Archive_Close(archive->whole);
}

bool archive_finish(struct archive *archive)
{
    bool is_written = library_close_safely(close_handles, archive);
    g_free(archive->folder);
    g_free(archive->name);
    bytes_release(&archive->broadcasts);
    return is_written;
}

bool archive_owns_folder(const char *folder, const char *path)
{
    g_auto(GStrv) parts = archive_list_parts(path);
    g_autoptr(OTF2_Reader) reader = library_open(path);
    g_autofree char *creator = NULL;
    if (!reader || !g_str_equal(folder, parts[ARCHIVE_FOLDER]) ||
        OTF2_Reader_GetCreator(reader, &creator) != OTF2_SUCCESS ||
        !g_str_has_prefix(creator, CREATOR_NAME))
        return false;
    g_autoptr(GRegex) own_name = g_regex_new("^[0-9]+\\.(evt|def)$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *file = g_build_filename(folder, name, NULL);
        if (!g_regex_match(own_name, name, 0, NULL) || !g_file_test(file, G_FILE_TEST_IS_REGULAR))
            return false;
    }
    return listing != NULL;
}
