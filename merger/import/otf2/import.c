/* Reads an archive's ranks side by side, in batches. Each has a reader of its own, which needs no
 * lock, and whose searches among its locations stay short. */
#include "merger/import/otf2/event_file.h"
#include "merger/import/otf2/reading.h"
#include "merger/workers.h"

#include <errno.h>
#include <inttypes.h>

enum {
    RANKS_PER_BATCH = 16,
    LEAST_BATCHES = 64,
};

struct import {
    const char *path;
    const char *folder;
    struct processes processes;
    OTF2_EvtReaderCallbacks *callbacks;
    bool has_own_definitions;  /* any location */
    atomic_uint too_deep_rank; /* plus 1 */
    _Atomic uint64_t lost_receives;
    _Atomic uint64_t misplaced_events;
};

static char *file_of(const struct import *import, const struct defined_location *location,
                     const char *ending)
{
    return g_strdup_printf("%s/%" PRIu64 ".%s", import->folder, location->id, ending);
}

static const struct defined_location *location_of(const struct location_reading *at)
{
    const struct rank_reading *rank = at->rank;
    return rank->processes->locations[rank->merge->ranks[rank->rank].record.first_row + at->thread];
}

static void note_damage(struct location_reading *at, const char *file, const char *what)
{
    at->rank->trust.damaged_blocks++;
    flaws_add(&at->rank->merge->flaws, at->rank->rank, "%s: %s", file, what);
}

/* They map the location's numbers to the archive's, and correct its clock. */
static bool read_own_definitions(const struct import *import, struct location_reading *at,
                                 OTF2_Reader *reader)
{
    g_autofree char *file = file_of(import, location_of(at), "def");
    enum ending_state state = file_ending_of(file);
    if (state == FILE_IS_EMPTY || (state == FILE_IS_ABSENT && !import->has_own_definitions))
        return true;
    if (state == FILE_IS_WHOLE) {
        uint64_t count;
        OTF2_DefReader *in = OTF2_Reader_GetDefReader(reader, location_of(at)->id);
        OTF2_Reader_ReadAllLocalDefinitions(reader, in, &count);
        OTF2_Reader_CloseDefReader(reader, in);
    }
    if (state == FILE_IS_WHOLE && !library_failure())
        return true;
    note_damage(at, file, "is missing or damaged, so its location's events are left out");
    return false;
}

static void open_location(const struct import *import, struct location_reading *at,
                          OTF2_Reader *reader)
{
    const struct defined_location *location = location_of(at);
    g_autofree char *file = file_of(import, location, "evt");
    struct event_file found = event_file_inspect(file, at->rank->definitions->chunk_bytes);
    if (found.state == FILE_IS_ABSENT && location->event_count)
        note_damage(at, file, g_strerror(errno));
    else if (found.state != FILE_IS_ABSENT &&
             (found.state == FILE_IS_CUT_OFF || found.event_count < location->event_count)) {
        g_autofree char *what =
            g_strdup_printf("is cut off; %" PRIu64 " events can be read", found.event_count);
        note_damage(at, file, what);
    }
    library_listen();
    if (!found.event_count || !read_own_definitions(import, at, reader))
        return;
    at->events_left = found.event_count;
    at->events = OTF2_Reader_GetEvtReader(reader, location->id);
    if (at->events)
        OTF2_Reader_RegisterEvtCallbacks(reader, at->events, import->callbacks, at);
    else
        note_damage(at, file, library_failure() ? library_failure() : "cannot be opened");
}

/* Until it has a call that must wait for its turn, or to its end. */
static void read_on(const struct import *import, struct location_reading *at, OTF2_Reader *reader)
{
    uint64_t count = 0;
    library_listen();
    OTF2_ErrorCode code = OTF2_EvtReader_ReadEvents(at->events, at->events_left, &count);
    at->events_left -= MIN(count, at->events_left);
    if (at->is_ready)
        return;
    if (code != OTF2_SUCCESS || at->events_left) {
        g_autofree char *file = file_of(import, location_of(at), "evt");
        g_autofree char *what = g_strdup_printf(
            "is damaged; its last %" PRIu64 " events are left out", at->events_left);
        note_damage(at, file, what);
    }
    OTF2_Reader_CloseEvtReader(reader, g_steal_pointer(&at->events));
    nesting_finish(at);
}

/* Calls are taken in the order of their starts, which is the order in which MPI matches them. */
static void take_turns(const struct import *import, struct rank_reading *rank,
                       uint32_t thread_count, OTF2_Reader *reader)
{
    g_autofree struct location_reading **waiting = g_new(struct location_reading *, thread_count);
    size_t count = 0;
    rank->takes_turns = thread_count > 1;
    for (uint32_t thread = 0; thread < thread_count && !rank->is_too_deep; thread++) {
        struct location_reading *at = &rank->locations.items[thread];
        if (location_of(at))
            open_location(import, at, reader);
        if (at->events)
            read_on(import, at, reader);
        if (at->is_ready)
            waiting[count++] = at;
    }
    while (count && !rank->is_too_deep) {
        size_t first = 0;
        for (size_t index = 1; index < count; index++)
            first = waiting[index]->call.begin_ns < waiting[first]->call.begin_ns ? index : first;
        rank->takes_turns = count > 1;
        traffic_take_call(waiting[first]);
        read_on(import, waiting[first], reader);
        if (!waiting[first]->is_ready)
            waiting[first] = waiting[--count];
    }
}

static void start_location(struct rank_reading *rank, uint32_t thread)
{
    if (thread == rank->locations.count)
        *VECTOR_ADD(rank->locations) = (struct location_reading){0};
    struct location_reading *at = &rank->locations.items[thread];
    *at = (struct location_reading){
        .rank = rank,
        .thread = thread,
        .writer = at->writer,
        .stack = {at->stack.items, 0, at->stack.capacity},
        .operations = {at->operations.items, 0, at->operations.capacity},
        .first_ns = INT64_MAX,
    };
    row_writer_start(&at->writer, rank->merge->out, rank->rank, thread);
}

static void finish_location(struct location_reading *at, int64_t shutdown_ns)
{
    struct rank_reading *rank = at->rank;
    struct timeline_row *row = &at->writer.row;
    row_writer_finish(&at->writer);
    row->end_ns = MAX(row->end_ns, MAX(at->now_ns, at->instant_end_ns));
    row->begin_ns = MIN(at->first_ns, row->end_ns);
    row->work_begin_ns = MAX(row->work_begin_ns, row->begin_ns);
    row->work_end_ns = row->call_count ? MIN(row->end_ns, shutdown_ns) : 0;
    rank->merge->rows[rank->merge->ranks[rank->rank].record.first_row + at->thread] = *row;
    names_count_calls(&rank->merge->names, &at->writer.totals);
    if (location_of(at))
        rank_facts_put(&rank->facts, (int)at->thread, "name",
                       defined_text(rank->definitions, location_of(at)->name));
    int_map_release(&at->readings);
    int_map_release(&at->open_io);
}

static void describe_rank(struct rank_reading *rank)
{
    const struct definitions *definitions = rank->definitions;
    struct merge *merge = rank->merge;
    const struct defined_location *location = location_of(rank->locations.items);
    const struct defined_process *process =
        location ? defined_find(definitions, DEFINED_PROCESS, location->process) : NULL;
    const OTF2_StringRef *node =
        process ? defined_find(definitions, DEFINED_NODE, process->node) : NULL;
    if (node)
        merge->ranks[rank->rank].record.host = stacks_text(&rank->stacks, *node);
    if (process)
        rank_facts_put(&rank->facts, FACT_OF_RANK, "name",
                       defined_text(definitions, process->name));
    if (rank->has_samples)
        rank_facts_put(&rank->facts, FACT_OF_RANK, "sampler", "that of the archive");
    if (!rank->rank && *defined_text(definitions, rank->program)) {
        g_autofree char *program = g_path_get_basename(defined_text(definitions, rank->program));
        merge->header.program = names_text(&merge->names, program);
    }
    rank_facts_write(&rank->facts, merge, rank->rank);
}

static OTF2_Reader *open_reader(const struct import *import, uint32_t first_rank, uint32_t end_rank)
{
    const struct merge *merge = import->processes.merge;
    const struct timeline_rank *last = &merge->ranks[end_rank - 1].record;
    OTF2_Reader *reader = library_open(import->path);
    for (uint32_t row = merge->ranks[first_rank].record.first_row;
         row < last->first_row + last->row_count; row++) {
        if (import->processes.locations[row])
            OTF2_Reader_SelectLocation(reader, import->processes.locations[row]->id);
    }
    OTF2_Reader_OpenDefFiles(reader);
    OTF2_Reader_OpenEvtFiles(reader);
    return reader;
}

static void read_rank(struct import *import, struct rank_reading *rank, OTF2_Reader *reader)
{
    struct timeline_rank *record = &rank->merge->ranks[rank->rank].record;
    uint64_t damage_before = rank->trust.damaged_blocks;
    rank->program = OTF2_UNDEFINED_STRING;
    rank->has_samples = false;
    ends_start(&rank->ends, rank->rank);
    rank->ends.busy = record->row_count > 1 ? g_new0(struct busy_channel, BUSY_CHANNELS) : NULL;
    for (uint32_t thread = 0; thread < record->row_count; thread++)
        start_location(rank, thread);
    take_turns(import, rank, record->row_count, reader);
    traffic_finish(rank);

    int64_t shutdown_ns = INT64_MAX;
    bool has_events = false;
    for (struct location_reading *at = rank->locations.items;
         at < rank->locations.items + record->row_count; at++) {
        shutdown_ns = at->writer.row.work_end_ns ? at->writer.row.work_end_ns : shutdown_ns;
        has_events |= at->first_ns != INT64_MAX;
    }
    for (uint32_t thread = 0; thread < record->row_count; thread++)
        finish_location(&rank->locations.items[thread], shutdown_ns);
    record->is_missing = !has_events && (rank->trust.damaged_blocks > damage_before ||
                                         !location_of(rank->locations.items));
    rank->trust.missing_ranks += record->is_missing;
    rank->trust.unfinished_ranks += rank->locations.items->writer.row.ends_in_call;
    describe_rank(rank);
}

static void release_reading(struct rank_reading *rank)
{
    for (size_t thread = 0; thread < rank->locations.count; thread++) {
        row_writer_release(&rank->locations.items[thread].writer);
        g_free(rank->locations.items[thread].stack.items);
        g_free(rank->locations.items[thread].operations.items);
    }
    g_free(rank->locations.items);
    g_free(rank->sends.all.items);
    g_free(rank->collectives.all.items);
    stacks_release(&rank->stacks);
    rank_facts_release(&rank->facts);
    ends_release(&rank->ends);
    int_map_release(&rank->parties);
    int_map_release(&rank->requests);
    int_map_release(&rank->ordinals);
}

static void read_some_ranks(struct tasks *tasks, void *data)
{
    struct import *import = data;
    struct merge *merge = import->processes.merge;
    const struct definitions *definitions = import->processes.definitions;
    CLEANUP(release_reading)
    struct rank_reading rank = {
        .merge = merge,
        .processes = &import->processes,
        .definitions = definitions,
        .ns_per_tick =
            (((unsigned __int128)1000000000 << 64) - 1) / definitions->ticks_per_second + 1,
        .stacks = {definitions, &merge->names},
        .ends = ends_into(merge->messages, merge->arrivals),
        .unknown_party.view.peer_count = merge->rank_count,
    };
    for (size_t task; !import->too_deep_rank && tasks_next(tasks, &task);) {
        rank.rank = (uint32_t)(merge->rank_count * task / tasks->count);
        uint32_t end_rank = (uint32_t)(merge->rank_count * (task + 1) / tasks->count);
        g_autoptr(OTF2_Reader) reader = open_reader(import, rank.rank, end_rank);
        for (; rank.rank < end_rank && !rank.is_too_deep; rank.rank++) {
            read_rank(import, &rank, reader);
            if (rank.is_too_deep)
                import->too_deep_rank = rank.rank + 1;
            progress_advance(&merge->progress, 1);
        }
    }
    merge_add_trust(merge, &rank.trust);
    merge_add_trust(merge, &rank.ends.trust);
    import->lost_receives += rank.lost_receives;
    import->misplaced_events += rank.misplaced_events;
}

/* Some writers state no start, and count from long before the run. */
static void find_start(const struct import *import, struct definitions *definitions)
{
    uint64_t first_tick = UINT64_MAX;
    for (size_t index = 0; index < definitions->locations.count; index++) {
        g_autofree char *file = file_of(import, &definitions->locations.items[index], "evt");
        first_tick = MIN(first_tick, event_file_inspect(file, definitions->chunk_bytes).first_tick);
        if (first_tick <= definitions->length_ticks / 2)
            return;
    }
    definitions->first_tick = first_tick == UINT64_MAX ? 0 : first_tick;
}

static bool has_own_definitions(const struct import *import, const struct definitions *definitions)
{
    for (size_t index = 0; index < definitions->locations.count; index++) {
        g_autofree char *file = file_of(import, &definitions->locations.items[index], "def");
        if (g_file_test(file, G_FILE_TEST_EXISTS))
            return true;
    }
    return false;
}

static void note_flaws(const struct import *import, struct merge *merge)
{
    if (import->lost_receives)
        flaws_add(&merge->flaws, 0,
                  "%s: %" PRIu64 " receives are posted, but the archive does not have their "
                  "ends, so they match no send",
                  import->path, (uint64_t)import->lost_receives);
    if (import->misplaced_events)
        flaws_add(&merge->flaws, 0,
                  "%s: %" PRIu64 " events are out of order, and have the time of the one before",
                  import->path, (uint64_t)import->misplaced_events);
}

static bool fill(struct merge *merge, const char *path, GError **error)
{
    CLEANUP(definitions_release) struct definitions definitions = {0};
    g_auto(GStrv) parts = archive_list_parts(path);
    struct import import = {path, parts[ARCHIVE_FOLDER], {&definitions, merge}};
    bool is_read =
        archive_check_name(path, error) && definitions_read(&definitions, path, error) &&
        (g_file_test(import.folder, G_FILE_TEST_IS_DIR) ||
         fail(error, "%s: the folder with the archive's events is missing", import.folder)) &&
        processes_lay_out(&import.processes, path, error);
    if (is_read) {
        if (!definitions.first_tick)
            find_start(&import, &definitions);
        merge->header.start_unix_ns = (int64_t)definitions.start_unix_ns;
        import.has_own_definitions = has_own_definitions(&import, &definitions);
        import.callbacks = OTF2_EvtReaderCallbacks_New();
        nesting_listen(import.callbacks);
        operations_listen(import.callbacks);
        measures_listen(import.callbacks);
        progress_begin(&merge->progress, "reading", merge->rank_count);
        size_t batch_count = MAX(merge->rank_count / RANKS_PER_BATCH, LEAST_BATCHES);
        workers_run(MIN(batch_count, merge->rank_count), read_some_ranks, &import);
        OTF2_EvtReaderCallbacks_Delete(import.callbacks);
        note_flaws(&import, merge);
    }
    processes_release(&import.processes);
    return is_read && (!import.too_deep_rank ||
                       fail(error, "%s: rank %u nests regions deeper than the limit of %d", path,
                            import.too_deep_rank - 1, MAX_NESTING));
}

const struct importer otf2_importer = {ARCHIVE_ENDINGS, ORIGIN_OTF2, archive_list_parts, fill};
