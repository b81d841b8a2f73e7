#include "analysis/check/mpi/hangs.h"

#include "analysis/check/mpi/complaint.h"
#include "analysis/check/mpi/endings.h"
#include "analysis/check/mpi/hang_graph.h"
#include "analysis/units.h"

/* A message that is there with another tag or communicator is mostly the one that was meant. */
static void append_near_miss(GString *text, const struct hang *hang, const struct open_part *part)
{
    struct open_part wider = *part;
    wider.communicator = NOT_KNOWN;
    wider.tag = TAG_ANY;
    const struct lone_message *lone = pending_find_lone(hang->pending, hang->checker, &wider);
    if (lone)
        g_string_append_printf(
            text, " (an unreceived one has tag %d%s)", lone->message.tag,
            lone->message.communicator == part->communicator ? "" : " on another communicator");
}

static void append_part(GString *text, const struct hang *hang, const struct open_part *part,
                        uint32_t awaited_rank)
{
    if (part && part->type <= OPEN_PROBE) {
        g_string_append(text, part->type == OPEN_SEND ? "to send " : "for a message ");
        complaint_append_ends(text, part->type == OPEN_SEND, part->peer, part->tag);
        if (part->type != OPEN_SEND)
            append_near_miss(text, hang, part);
        return;
    }
    if (part && hang->checker->rules[part->spot.site].habits & HABIT_SEEKS_PARTNERS) {
        g_string_append(text, "for other ranks to join it");
        return;
    }
    g_string_append_printf(text, "for rank %u", awaited_rank);
    if (part && part->is_request)
        g_string_append_printf(text, " to join its %s",
                               checker_call_name(hang->checker, part->spot.site));
}

/* Names the part that leads to `target`. Returns where it was started, if it is a request. */
static const struct spot *append_wait(GString *text, struct hang_graph *own, uint32_t row,
                                      uint32_t target, uint32_t awaited_rank)
{
    const struct hang *hang = own->hang;
    const struct last_act *act = &hang->acts[row];
    const struct open_part *named = NULL;
    size_t unmet_count = 0;
    for (const struct open_part *part = NULL; (part = hang_next_part(hang, row, part));) {
        uint32_t node = hang_graph_target(own, part);
        unmet_count += node != NO_NODE;
        named = !named && node == target ? part : named;
    }
    g_string_append_printf(text, act->act == ACT_WAITS ? "waits in %s " : "polls with %s ",
                           checker_call_name(hang->checker, act->spot.site));
    append_part(text, hang, named, awaited_rank);
    if (unmet_count > 1)
        g_string_append_printf(text, ", among %zu open transfers", unmet_count);
    return named && named->is_request ? &named->spot : NULL;
}

static void report_deadlocked(struct hang_graph *own, uint32_t rank, struct complaint complaint)
{
    struct checker *checker = own->hang->checker;
    const struct timeline_rank *record = &checker->ranks[rank].record;
    uint32_t rank_count = checker->timeline->rank_count;
    g_autoptr(GString) text = g_string_new(NULL);
    size_t count = 0;
    for (uint32_t row = record->first_row; row < record->first_row + record->row_count; row++) {
        const struct wait_node *node = &own->graph.nodes.items[rank_count + row];
        if (node->cycle == NO_NODE || count + 2 > MAX_COMPLAINT_PLACES)
            continue;
        if (count || row != record->first_row)
            g_string_append_printf(text, count ? ", and its thread %u " : "(thread %u) ",
                                   row - record->first_row);
        const struct spot *start =
            append_wait(text, own, row, node->next,
                        wait_graph_next_below(&own->graph, rank_count + row, rank_count));
        complaint.places[count].role = "waits here";
        complaint.places[count++].spot = own->hang->acts[row].spot;
        if (start) {
            complaint.places[count].role = "started here";
            complaint.places[count++].spot = *start;
        }
    }
    checker->ranks[rank].is_explained = true;
    complaint_add(checker, &complaint, "rank %u %s", rank, text->str);
}

static void report_cycles(struct hang_graph *own, const char *kind, enum severity severity)
{
    for (uint32_t rank = 0; rank < own->hang->checker->timeline->rank_count; rank++) {
        if (own->graph.nodes.items[rank].cycle != NO_NODE &&
            !own->hang->checker->ranks[rank].is_explained)
            report_deadlocked(
                own, rank,
                (struct complaint){kind, severity, .lasts = true, .keeps_own_row = true});
    }
}

/* As a rank does that writes a file, or whose call has all that it is known to need. */
static bool waits_for_nobody(const struct hang_graph *own, uint32_t rank)
{
    EACH_IN_LIST (own->graph.targets, rank, row_node) {
        EACH_IN_LIST (own->graph.targets, *row_node, target) {
            if (*target != own->free_node)
                return false;
        }
    }
    return true;
}

/* What keeps a rank that is alive, or NULL if that has not lasted. The caller frees it. */
static char *describe_delay(const struct hang *hang, const struct found_call *last)
{
    const struct checker *checker = hang->checker;
    uint32_t rank = last->spot.rank;
    int64_t length_ns = checker->ranks[rank].record.alive_ns -
                        (last->never_returned ? last->spot.time_ns : last->end_ns);
    if (length_ns < LEAST_WAIT_NS)
        return NULL;
    g_autofree char *length = units_format_duration(length_ns);
    if (!last->never_returned)
        return g_strdup_printf("has been outside MPI for %s", length);
    return g_strdup_printf("has been in %s for %s%s", checker_call_name(checker, last->spot.site),
                           length, hang->may_act[rank] ? ", with another thread outside MPI" : "");
}

static void report_cause(struct hang_graph *own, uint32_t rank, uint32_t row, uint32_t target)
{
    struct checker *checker = own->hang->checker;
    struct checked_rank *cause = &checker->ranks[rank];
    bool is_stuck = own->graph.nodes.items[checker->timeline->rank_count + row].is_stuck;
    if (cause->waiter.site || cause->is_explained || !checker->is_whole[rank] ||
        (cause->fate == FATE_FINISHED) != is_stuck)
        return;
    cause->waiter = own->hang->acts[row].spot;
    bool is_inside = !is_stuck && !own->hang->may_act[rank];
    if (cause->fate >= FATE_ABORTED || (is_inside && !waits_for_nobody(own, rank)))
        return;
    struct found_call last = endings_last_call(checker, rank);
    g_autofree char *state = is_stuck ? g_strdup("has finished") : describe_delay(own->hang, &last);
    if (!state)
        return;
    g_autoptr(GString) wait = g_string_new(NULL);
    append_wait(wait, own, row, target, rank);
    const char *kind = is_inside ? "busy_rank" : "computing_rank";
    complaint_add(checker,
                  &(struct complaint){is_stuck ? "finished_rank" : kind,
                                      is_stuck ? SEVERITY_ERROR : SEVERITY_WARNING,
                                      {{"last call", last.spot}, {"awaited here", cause->waiter}},
                                      .lasts = true},
                  "rank %u %s, while rank %u %s", rank, state, cause->waiter.rank, wait->str);
    cause->is_explained = true;
}

/* Finds the ranks that waiting rows lead to, directly or through a node that many share. */
static void report_causes(struct hang_graph *own)
{
    const struct timeline *timeline = own->hang->checker->timeline;
    const struct wait_graph *graph = &own->graph;
    g_autofree bool *is_followed = g_new0(bool, graph->nodes.count);
    for (uint32_t row = 0; row < timeline->row_count; row++) {
        if (graph->nodes.items[timeline->rank_count + row].cycle != NO_NODE)
            continue;
        EACH_IN_LIST (graph->targets, timeline->rank_count + row, target) {
            if (*target < timeline->rank_count) {
                report_cause(own, *target, row, *target);
            } else if (!is_followed[*target]) {
                is_followed[*target] = true;
                EACH_IN_LIST (graph->targets, *target, rank) {
                    if (*rank < timeline->rank_count)
                        report_cause(own, *rank, row, *target);
                }
            }
        }
    }
}

/* The members of one collective are one party, which still needs another. */
static bool seekers_may_meet(const struct checker *checker, const struct pending *pending)
{
    const struct open_part *first = NULL;
    for (size_t at = 0; at < pending->parts.count; at++) {
        const struct open_part *part = &pending->parts.items[at];
        if (!(checker->rules[part->spot.site].habits & HABIT_SEEKS_PARTNERS))
            continue;
        if (first && (part->type != OPEN_COLLECTIVE || first->type != OPEN_COLLECTIVE ||
                      part->communicator != first->communicator))
            return true;
        first = part;
    }
    return false;
}

/* Returns whether a thread polls in a loop that may end by itself. */
static bool find_acts(struct hang *hang)
{
    struct checker *checker = hang->checker;
    bool has_poller = false;
    for (uint32_t rank = 0; rank < checker->timeline->rank_count; rank++) {
        const struct checked_rank *own = &checker->ranks[rank];
        hang->may_act[rank] = true;
        if (!checker->is_whole[rank])
            continue;
        if (own->fate == FATE_FINISHED) {
            /* A launcher that is killed lets its ranks out of MPI_Finalize. */
            struct found_call last = endings_last_call(checker, rank);
            if (last.end_ns - last.spot.time_ns >= LEAST_WAIT_NS &&
                checker_call_class(checker, last.spot.site) == CLASS_SHUTDOWN)
                hang->acts[last.spot.row] = (struct last_act){ACT_WAITS, last.spot};
            hang->may_act[rank] = false;
            continue;
        }
        bool works = last_acts_find(checker, hang->pending, rank, hang->acts), waits = false;
        for (uint32_t thread = 0; thread < own->record.row_count; thread++) {
            struct last_act *act = &hang->acts[own->record.first_row + thread];
            /* Ending the job can take a while. */
            if (own->fate == FATE_ABORTED)
                act->act = ACT_WORKS;
            works |= act->act == ACT_WORKS;
            waits |= act->act >= ACT_WAITS;
            has_poller |= act->act == ACT_POLLS;
        }
        hang->may_act[rank] = works || !waits;
    }
    return has_poller;
}

void hangs_report(struct checker *checker, const struct pending *pending,
                  const struct meetings *meetings)
{
    const struct timeline *timeline = checker->timeline;
    if (!timeline->header.trust.unfinished_ranks)
        return;
    g_autofree struct last_act *acts = g_new0(struct last_act, timeline->row_count);
    g_autofree bool *may_act = g_new(bool, timeline->rank_count);
    struct hang hang = {checker, pending, meetings,
                        acts,    may_act, seekers_may_meet(checker, pending)};
    bool has_doubtful = find_acts(&hang) || hang.seekers_may_meet;

    CLEANUP(hang_graph_release) struct hang_graph sure = {&hang};
    CLEANUP(hang_graph_release) struct hang_graph likely = {&hang, .takes_doubtful = true};
    if (hang_graph_solve(&sure))
        report_cycles(&sure, "deadlock", SEVERITY_ERROR);
    if (has_doubtful && hang_graph_solve(&likely))
        report_cycles(&likely, "possible_deadlock", SEVERITY_WARNING);
    report_causes(likely.graph.nodes.count ? &likely : &sure);
}
