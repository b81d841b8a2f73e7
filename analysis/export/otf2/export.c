/* Writes each row as a location: its calls and spans as regions, and its instants. */
#include "analysis/export/otf2/archive.h"
#include "analysis/export/otf2/records.h"

#include <inttypes.h>
#include <math.h>

struct writer {
    const struct timeline *timeline;
    struct archive archive;
    struct catalogue catalogue;
    struct groups groups;
    struct records records;
    uint64_t *event_counts;
    uint32_t row_count_of_rank;
    bool shows_program;
};

static bool close_location(struct writer *writer)
{
    return archive_close_location(&writer->archive,
                                  &writer->event_counts[writer->archive.location]);
}

static bool begin_row(void *data, const struct timeline_row *row, const ReceiptVector *posted)
{
    struct writer *writer = data;
    const struct timeline *timeline = writer->timeline;
    struct timeline_rank rank = timeline_rank(timeline, row->rank);
    if (!archive_open_location(&writer->archive,
                               (rank.first_row + row->thread) % timeline->row_count))
        return false;
    writer->records.out = writer->archive.events;
    writer->row_count_of_rank = rank.row_count;
    writer->shows_program = !row->thread && !rank.is_missing;
    const char *program = timeline_text(timeline, timeline->header.program);
    if (writer->shows_program)
        OTF2_EvtWriter_ProgramBegin(writer->records.out, NULL, row->begin_ns,
                                    catalogue_string(&writer->catalogue, program), 0, NULL);
    records_begin_row(&writer->records, row, posted);
    return true;
}

static bool end_row(void *data, int64_t time_ns)
{
    struct writer *writer = data;
    if (writer->shows_program)
        OTF2_EvtWriter_ProgramEnd(writer->records.out, NULL, time_ns, OTF2_UNDEFINED_INT64);
    return close_location(writer);
}

static bool is_pause(const struct writer *writer, const struct walked_call *call)
{
    return writer->timeline->kinds[call->site.kind].call_class == CLASS_PAUSE;
}

static void write_total(struct writer *writer, const struct total *total, int64_t time_ns)
{
    const struct records *records = &writer->records;
    OTF2_AttributeList_AddInt64(records->attributes, ATTRIBUTE_SUMMED_AMOUNT, total->sum);
    OTF2_EvtWriter_ParameterUnsignedInt(
        records->out, records->attributes, time_ns,
        catalogue_parameter(&writer->catalogue, SUMMED_NAME, OTF2_PARAMETER_TYPE_UINT64),
        total->count);
}

static void write_totals(struct writer *writer, const struct totals *totals, int64_t time_ns)
{
    OTF2_AttributeList *attributes = writer->records.attributes;
    for (uint32_t kind = 0; kind < totals->by_kind.count; kind++) {
        const struct total *total = &totals->by_kind.items[kind];
        if (kind != KIND_UNRECORDED && !total->count && !total->sum)
            continue;
        OTF2_AttributeList_AddRegionRef(attributes, ATTRIBUTE_SUMMED_CALL,
                                        catalogue_call(&writer->catalogue, kind));
        write_total(writer, total, time_ns);
    }
    for (size_t at = 0; at < totals->listed.count; at++) {
        OTF2_AttributeList_AddUint32(attributes, ATTRIBUTE_SUMMED_RECEIVER,
                                     (uint32_t)totals->listed.items[at].key);
        write_total(writer, &totals->listed.items[at], time_ns);
    }
}

static void enter_call(void *data, const struct walked_call *call)
{
    struct writer *writer = data;
    struct records *records = &writer->records;
    if (is_pause(writer, call)) {
        OTF2_EvtWriter_MeasurementOnOff(records->out, NULL, call->begin_ns, OTF2_MEASUREMENT_OFF);
        return;
    }
    if (call->count != 1 || call->is_folded)
        OTF2_AttributeList_AddUint64(records->attributes, ATTRIBUTE_CALLS, call->count);
    if (call->site.frame)
        OTF2_AttributeList_AddCallingContextRef(
            records->attributes, ATTRIBUTE_SITE,
            catalogue_context(&writer->catalogue, call->site.frame).id);
    OTF2_EvtWriter_Enter(records->out, records->attributes, call->begin_ns,
                         catalogue_call(&writer->catalogue, call->site.kind));
    records_enter(records, call);
    if (call->summed)
        write_totals(writer, call->summed, call->begin_ns);
}

static void leave_call(void *data, const struct walked_call *call)
{
    struct writer *writer = data;
    records_leave(&writer->records, call);
    if (is_pause(writer, call))
        OTF2_EvtWriter_MeasurementOnOff(writer->records.out, NULL, call->end_ns,
                                        OTF2_MEASUREMENT_ON);
    else
        OTF2_EvtWriter_Leave(writer->records.out, NULL, call->end_ns,
                             catalogue_call(&writer->catalogue, call->site.kind));
}

static void enter_span(void *data, const struct mark *span)
{
    struct writer *writer = data;
    const struct records *records = &writer->records;
    if (span->type == SERIES_TEAMS && !records->row.thread)
        OTF2_EvtWriter_ThreadFork(records->out, NULL, span->time_ns, OTF2_PARADIGM_OPENMP,
                                  writer->row_count_of_rank);
    if (span->type == SERIES_TEAMS)
        OTF2_EvtWriter_ThreadTeamBegin(records->out, NULL, span->time_ns,
                                       groups_team(&writer->groups, records->row.rank));
    OTF2_EvtWriter_Enter(records->out, NULL, span->time_ns,
                         catalogue_span(&writer->catalogue, span));
}

static void leave_span(void *data, const struct mark *span)
{
    struct writer *writer = data;
    const struct records *records = &writer->records;
    OTF2_EvtWriter_Leave(records->out, NULL, span->end_ns,
                         catalogue_span(&writer->catalogue, span));
    if (span->type == SERIES_TEAMS)
        OTF2_EvtWriter_ThreadTeamEnd(records->out, NULL, span->end_ns,
                                     groups_team(&writer->groups, records->row.rank));
    if (span->type == SERIES_TEAMS && !records->row.thread)
        OTF2_EvtWriter_ThreadJoin(records->out, NULL, span->end_ns, OTF2_PARADIGM_OPENMP);
}

/* A text, or an integer that a double cannot hold. */
static void write_parameter(struct writer *writer, const struct event *event)
{
    OTF2_EvtWriter *out = writer->records.out;
    double value = event_value(event);
    OTF2_ParameterType type = isnan(value) ? OTF2_PARAMETER_TYPE_STRING
                              : value < 0  ? OTF2_PARAMETER_TYPE_INT64
                                           : OTF2_PARAMETER_TYPE_UINT64;
    OTF2_ParameterRef id = catalogue_parameter(
        &writer->catalogue, timeline_text(writer->timeline, (uint32_t)event->subject), type);
    if (isnan(value))
        OTF2_EvtWriter_ParameterString(
            out, NULL, event->begin_ns, id,
            catalogue_string(&writer->catalogue,
                             timeline_text(writer->timeline, (uint32_t)event->amount)));
    else if (value < 0)
        OTF2_EvtWriter_ParameterInt(out, NULL, event->begin_ns, id, event->amount);
    else
        OTF2_EvtWriter_ParameterUnsignedInt(out, NULL, event->begin_ns, id, event->amount);
}

static void take_instant(void *data, const struct mark *instant)
{
    struct writer *writer = data;
    const struct records *records = &writer->records;
    const struct event *event = &instant->event;
    if (mark_is_sample(instant)) {
        struct context context = catalogue_context(&writer->catalogue, (uint32_t)event->subject);
        OTF2_AttributeList_AddUint64(records->attributes, ATTRIBUTE_WEIGHT, event->amount);
        OTF2_EvtWriter_CallingContextSample(records->out, records->attributes, instant->time_ns,
                                            context.id, context.depth + 1,
                                            catalogue_generator(&writer->catalogue, instant->type));
        return;
    }
    if (instant->type == SERIES_VALUES && event->amount) {
        write_parameter(writer, event);
        return;
    }
    bool is_count = mark_is_count(instant);
    OTF2_EvtWriter_Metric(records->out, NULL, instant->time_ns,
                          catalogue_metric(&writer->catalogue, instant), 1,
                          &(OTF2_Type){is_count ? OTF2_TYPE_UINT64 : OTF2_TYPE_DOUBLE},
                          &(OTF2_MetricValue){is_count ? event->amount : event->detail});
}

/* Ranks that are not chosen stay, without events, so that all keep their numbers. */
static void write_empty_locations(struct writer *writer, const GArray *chosen)
{
    guint next = 0;
    for (uint32_t row = 0; row < writer->timeline->row_count; row++) {
        if (next < chosen->len && g_array_index(chosen, uint32_t, next) == row)
            next++;
        else if (!archive_open_location(&writer->archive, row) || !close_location(writer))
            return;
    }
}

static void write_content(struct writer *writer, const struct export_job *job)
{
    static const struct row_visitor visitor = {begin_row,  end_row,    enter_call,  leave_call,
                                               enter_span, leave_span, take_instant};
    catalogue_start(&writer->catalogue, job->selection);
    if (!rows_walk(job, &visitor, writer))
        return;
    write_empty_locations(writer, job->selection->rows);
    groups_write(&writer->groups, writer->event_counts);
    /* Scalasca replays only archives that make these promises. */
    const struct timeline_trust *trust = &job->timeline->header.trust;
    bool is_whole =
        job->timeline->header.source.is_complete && !trust->unmatched_messages &&
        !trust->paused_messages && !trust->summed_calls && !trust->unmatched_collectives &&
        job->selection->rank_count == job->timeline->rank_count &&
        job->selection->to_ns - job->selection->from_ns == job->timeline->header.duration_ns;
    OTF2_Archive_SetBoolProperty(writer->archive.whole, "OTF2::MPI_COMMUNICATION_COMPLETE",
                                 is_whole, true);
    OTF2_Archive_SetBoolProperty(writer->archive.whole, "OTF2::THREAD_FORK_JOIN_EVENT_COMPLETE",
                                 is_whole, true);
}

static bool write_archive(const struct export_job *job, GError **error)
{
    const struct timeline *timeline = job->timeline;
    if (!archive_check_name(job->path, error))
        return false;
    if (timeline->row_count > MAX_ARCHIVE_RANKS)
        return fail(error, "%s: %" PRIu32 " threads are more than the %d that an archive can hold",
                    job->path, timeline->row_count, MAX_ARCHIVE_RANKS);
    g_autofree uint64_t *event_counts = g_new0(uint64_t, timeline->row_count);
    struct writer writer = {timeline, .event_counts = event_counts};
    archive_create(&writer.archive, job->path, timeline->row_count);
    writer.catalogue =
        (struct catalogue){timeline, OTF2_Archive_GetGlobalDefWriter(writer.archive.whole)};
    writer.groups.catalogue = &writer.catalogue;
    writer.records = (struct records){job->selection, &writer.groups, OTF2_AttributeList_New()};
    if (!library_failure())
        write_content(&writer, job);
    bool is_written = archive_finish(&writer.archive);
    OTF2_AttributeList_Delete(writer.records.attributes);
    records_release(&writer.records);
    groups_release(&writer.groups);
    catalogue_release(&writer.catalogue);
    return is_written || fail(error, "%s: %s", job->path, library_failure());
}

const struct exporter otf2_exporter = {ARCHIVE_ENDINGS, archive_list_parts, archive_owns_folder,
                                       write_archive};
