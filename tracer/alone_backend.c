/* Records a program without MPI as one rank, whose only calls are its start and its end. */
#include "collector/clock.h"
#include "collector/definitions.h"
#include "collector/pause.h"
#include "collector/session.h"
#include "collector/settings.h"
#include "tracer/backend_parts.h"

#include <sys/auxv.h>

static const char *call_name(uint32_t id)
{
    return id == CALL_MPI_Init ? "Program start" : "Program end";
}

static bool add_call(enum call_id id, enum call_class call_class, uint64_t begin_time)
{
    struct recorder *recorder = recorder_of_thread();
    if (!recorder || !recorder_make_room(recorder))
        return false;
    uintptr_t site = getauxval(AT_ENTRY) + 1;
    struct shape_key key = {(const void *)site, .stamp = shape_stamp(id)};
    struct shape *shape = recorder_probe_shape(recorder, &key);
    struct shape_definition definition = {id, 0, OPERATION_NONE,
                                          0,  1, {recorder_place(recorder, site)}};
    definitions_add_call(id, call_class, call_name(id));
    recorder_define_shape(recorder, shape, &key, &definition);
    struct stream *stream = &recorder->stream;
    stream_put_time(stream, begin_time);
    stream_commit(stream, varint_put(stream->next_token, shape->token));
    stream_put_time(stream, clock_now());
    stream_commit(stream, encode_token(stream->next_token, TOKEN_LEAVE));
    return true;
}

static bool record(struct recording_header *header, void *unused)
{
    (void)unused;
    header->rank_count = 1;
    header->job_id = header->world_id =
        hash_number((uint64_t)header->start_unix_ns, header->process_id);
    settings_load(true);
    if (!session_start(header, &backend_signals, call_name))
        return false;
    openmp_start();
    return add_call(CALL_MPI_Init, CLASS_STARTUP, header->anchors[0].ticks >> header->tick_shift);
}

static int start(const struct startup_call *unused, bool *is_recording)
{
    (void)unused;
    *is_recording = backend_start(NULL, record, NULL);
    return 0;
}

static void finish(void)
{
    if (!rank_file_is_open())
        return;
    pause_set(false);
    add_call(CALL_MPI_Finalize, CLASS_SHUTDOWN, clock_now());
    session_finish();
}

EXPORTED const struct backend ranktape_backend = {.start = start, .finish = finish, BACKEND_PARTS};
