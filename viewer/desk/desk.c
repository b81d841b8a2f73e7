#include "viewer/desk/desk.h"

#include "viewer/desk/saved.h"
#include "viewer/link/own_work.h"

#include <math.h>

enum {
    CHANGED,
    REVEAL,
    NOTICE,
    SIGNALS,
};

enum {
    FOUND_PARTS = 400, /* what is found gets at least this part of the view */
};

static guint signals[SIGNALS];

G_DEFINE_TYPE(RanktapeDesk, desk, G_TYPE_OBJECT)

struct question desk_question(RanktapeDesk *desk, struct pane *pane, enum subject subject)
{
    const struct range *places = &pane->places;
    bool shows_all = places->length >= places->highest;
    return (struct question){subject,
                             0,
                             desk->ranks,
                             .time_ns = llround(desk_tape_of(desk, pane)->playhead_ns),
                             .look = pane->look,
                             .first = shows_all ? 0 : llround(places->start),
                             shows_all ? 0 : llround(places->length)};
}

static void follow_playhead(RanktapeDesk *desk)
{
    const struct tape *tape = desk_tape(desk);
    if (tape->playhead_ns == desk->followed_ns && desk->row == desk->followed_row)
        return;
    desk->followed_ns = tape->playhead_ns;
    desk->followed_row = desk->row;
    struct question question = desk_question(desk, desk->active, ASK_MOMENT);
    question.row = desk->row;
    if ((desk->holds_source = desk->holds_source && desk->event_asker.is_waiting))
        asker_cancel(&desk->moment_asker);
    else
        asker_ask(&desk->moment_asker, &question, tape->direction == PAUSED ? AT_ONCE : IN_TURN);
}

void desk_changed(RanktapeDesk *desk)
{
    COUNT_AS_OWN_WORK;
    follow_playhead(desk);
    g_signal_emit(desk, signals[CHANGED], 0);
}

void desk_reveal(RanktapeDesk *desk, enum reveal what)
{
    g_signal_emit(desk, signals[REVEAL], 0, what);
}

void desk_notice(RanktapeDesk *desk, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments), *text = printable_text(raw, -1);
    va_end(arguments);
    g_signal_emit(desk, signals[NOTICE], 0, text);
}

/* False for anything but an answer. */
static bool is_answer(RanktapeDesk *desk, enum frame_type type, GVariant *values)
{
    if (type == FRAME_FAILURE)
        desk_notice(desk, "%s", get_text(values, "message"));
    if (type != FRAME_ANSWER)
        desk_changed(desk);
    return type == FRAME_ANSWER;
}

static void hear_moment(void *data, enum frame_type type, GVariant *values)
{
    RanktapeDesk *desk = data;
    if (type != FRAME_ANSWER)
        return;
    if (*get_raw_text(values, "file")) {
        desk->followed_rank = kept_text(get_text(values, "label"));
        desk->file = kept_text(get_raw_text(values, "file"));
        desk->line = get_number(values, "line");
    }
    if (*get_raw_text(values, "loop_address")) {
        desk->loop_module = kept_text(get_raw_text(values, "loop_module"));
        desk->loop = kept_text(get_raw_text(values, "loop_address"));
    }
    desk_changed(desk);
}

static void ask_wait(RanktapeDesk *desk, int64_t wants)
{
    GVariant *event = desk->event.answer;
    asker_ask_anew(&desk->wait_asker,
                   &(struct question){ASK_WAIT, wants, NULL, get_number(event, "begin_ns"),
                                      get_number(event, "end_ns"), .row = desk->row});
}

static void hear_event(void *data, enum frame_type type, GVariant *values)
{
    RanktapeDesk *desk = data;
    if (!is_answer(desk, type, values))
        return;
    figure_take(&desk->event, &desk->event_asker.sent, values);
    get_table(NULL, "", &desk->event.tables[EVENT_WAIT]);
    desk->row = get_number(values, "has_row") ? get_number(values, "row") : desk->row;
    desk->jumps_once_known = false;
    desk->event_count++;
    if (get_number(values, "has_row"))
        ask_wait(desk, 0);
    if (desk->event_asker.sent.whose == AT_PLACES)
        tape_seek(desk_tape(desk), (double)get_number(values, "time_ns"));
    struct range *places = &desk->active->places;
    double place = (double)get_number(values, "place");
    if (place >= 0 && (place < places->start || place + 1 > places->start + places->length))
        range_move_to(places, place - floor(places->length / 2));
    if (desk->holds_source)
        desk->followed_row = desk->row;
    desk->holds_source = false;
    desk_changed(desk);
}

void desk_choose(RanktapeDesk *desk, const struct question *event)
{
    asker_ask_anew(&desk->event_asker, event);
}

void desk_go(RanktapeDesk *desk, const struct target *target)
{
    struct tape *tape = desk_tape(desk);
    if (target->has_time) {
        desk_reveal(desk, REVEAL_TIMELINE);
        tape_play(tape = desk_tape(desk), PAUSED);
        if (target->to_ns > target->from_ns)
            tape_show(tape, (double)target->from_ns, (double)target->to_ns);
        tape_seek(tape, (double)target->from_ns);
    }
    if (target->whose != AT_PLACES) {
        struct question question = desk_question(desk, desk->active, ASK_EVENT);
        question.whose = target->whose;
        question.row = target->row;
        desk_choose(desk, &question);
    }
    if (target->loop) {
        desk->loop_module = target->module;
        desk->loop = target->loop;
    }
    if (target->file) {
        asker_cancel(&desk->moment_asker);
        desk->followed_ns = tape->playhead_ns;
        desk->holds_source = desk->event_asker.is_waiting;
        desk->followed_rank = NULL;
        desk->file = target->file;
        desk->line = target->line;
        desk_reveal(desk, REVEAL_SOURCE);
    }
    desk_changed(desk);
}

void desk_visit(RanktapeDesk *desk, const struct bookmark *bookmark)
{
    desk_go(desk, &(struct target){true, llround(bookmark->from_ns), llround(bookmark->to_ns)});
    tape_seek(desk_tape(desk), bookmark->time_ns);
    desk_changed(desk);
}

static void go_to_partner(RanktapeDesk *desk)
{
    struct target partner = event_partner(&desk->event);
    if (partner.has_time)
        desk_go(desk, &partner);
    else
        desk_notice(desk, desk->event.answer ? "This event has no partner, and waited for nobody."
                                             : "Choose an event first.");
}

static void hear_wait(void *data, enum frame_type type, GVariant *values)
{
    RanktapeDesk *desk = data;
    if (!is_answer(desk, type, values))
        return;
    bool needs_sweep = get_number(values, "needs_sweep");
    get_table(values, "lines", &desk->event.tables[EVENT_WAIT]);
    if (needs_sweep && get_number(desk->event.answer, "family") < FAMILY_COMPUTING)
        event_offer_wait(&desk->event);
    if (desk->jumps_once_known && needs_sweep)
        ask_wait(desk, WANT_REBUILD);
    else if (desk->jumps_once_known)
        go_to_partner(desk);
    desk->jumps_once_known &= needs_sweep;
    desk->event_count++;
    desk_changed(desk);
}

void desk_jump(RanktapeDesk *desk)
{
    if ((desk->jumps_once_known = get_number(desk->event.answer, "has_row")))
        ask_wait(desk, WANT_REBUILD);
    else
        go_to_partner(desk);
}

static void ask_step(RanktapeDesk *desk, int64_t wants)
{
    struct question question = desk_question(desk, desk->active, ASK_STEP);
    double playhead_ns = desk_tape(desk)->playhead_ns;
    question.wants = wants;
    question.time_ns = (int64_t)(wants & WANT_BACKWARD ? ceil(playhead_ns) : floor(playhead_ns));
    asker_ask_anew(&desk->move_asker, &question);
}

void desk_step(RanktapeDesk *desk, enum direction direction, bool by_message)
{
    int64_t wants = (direction == BACKWARD ? WANT_BACKWARD : 0) | (by_message ? WANT_MESSAGES : 0);
    const struct asker *asker = &desk->move_asker;
    tape_play(desk_tape(desk), PAUSED);
    tape_enter_view(desk_tape(desk), direction);
    /* Each press is a step, also over a slow link. */
    bool is_again =
        asker->is_waiting && asker->sent.subject == ASK_STEP && asker->sent.wants == wants;
    desk->steps_owed = is_again ? desk->steps_owed + !asker->is_slow : 0;
    if (!is_again)
        ask_step(desk, wants);
}

void desk_search(RanktapeDesk *desk, enum direction direction)
{
    struct question question = desk_question(desk, desk->active, ASK_SEARCH);
    const struct tape *tape = desk_tape(desk);
    question.wants = direction == BACKWARD ? WANT_BACKWARD : 0;
    question.name = desk->search;
    question.from_ns = llround(tape->view.lowest);
    question.to_ns = llround(tape->view.highest);
    question.time_ns -=
        direction == FORWARD && tape->playhead_ns == tape->view.lowest && !desk->event.answer;
    if (desk->search)
        asker_ask_anew(&desk->move_asker, &question);
}

static void take_found(RanktapeDesk *desk, GVariant *values)
{
    const struct question *asked = &desk->move_asker.sent;
    int64_t begin_ns = get_number(values, "begin_ns");
    double length_ns = (double)get_number(values, "end_ns") - (double)begin_ns;
    if (length_ns <= 0) {
        desk_notice(desk, "There is no %s “%s”.",
                    asked->wants & WANT_BACKWARD ? "earlier" : "later", asked->name);
        return;
    }
    desk_go(desk, &(struct target){true, begin_ns, 0, AT_ROW, get_number(values, "row")});
    struct tape *tape = desk_tape(desk);
    if (length_ns * FOUND_PARTS < tape->view.length)
        tape_show(tape, (double)begin_ns - length_ns * FOUND_PARTS / 8,
                  (double)begin_ns + length_ns * FOUND_PARTS / 8);
    desk_reveal(desk, REVEAL_EVENT);
}

static void hear_move(void *data, enum frame_type type, GVariant *values)
{
    RanktapeDesk *desk = data;
    if (!is_answer(desk, type, values))
        return;
    if (desk->move_asker.sent.subject == ASK_SEARCH) {
        take_found(desk, values);
    } else {
        tape_seek(desk_tape(desk), (double)get_number(values, "time_ns"));
        if (desk->steps_owed && desk->steps_owed--)
            ask_step(desk, desk->move_asker.sent.wants);
    }
    desk_changed(desk);
}

static void hear_view(void *data, enum frame_type type, GVariant *values)
{
    RanktapeDesk *desk = data;
    if (!is_answer(desk, type, values))
        return;
    g_clear_pointer(&desk->view_description, g_variant_unref);
    desk->view_description = g_variant_ref(values);
    desk->view = desk->view_asker.sent.look.view;
    desk->view.choice = NULL;
    desk_reveal(desk, REVEAL_VIEW);
    look_colour_by_window(&desk->active->look, desk->view, values,
                          (size_t)get_number(values, "shown"));
    if (desk->view.text == desk->arguments->view.text && desk->arguments->style >= 0)
        desk->active->look.style = desk->arguments->style;
    desk_changed(desk);
}

void desk_load_view(RanktapeDesk *desk, struct view_file view)
{
    asker_ask_anew(&desk->view_asker, &(struct question){ASK_VIEW, .look.view = view});
}

static void hear_filter(void *data, enum frame_type type, GVariant *values)
{
    RanktapeDesk *desk = data;
    if (!is_answer(desk, type, values))
        return;
    desk->ranks = desk->filter_asker.sent.ranks;
    desk_changed(desk);
}

void desk_filter(RanktapeDesk *desk, const char *ranks)
{
    asker_ask_anew(&desk->filter_asker,
                   &(struct question){ASK_STEP, 0, kept_text(ranks), .count = 1});
}

GArray *desk_list_colourings(const RanktapeDesk *desk, const struct look *like, guint *current)
{
    const RanktapeSession *session = desk->session;
    GArray *looks = g_array_new(false, false, sizeof(struct look));
    CLEANUP(table_release) struct table windows = {0};
    get_table(desk->view_description, "windows", &windows);
    struct look look = *like;
    for (size_t at = 0; at < BY_COUNTER + table_row_count(&session->counters); at++) {
        look_colour_by(&look, MIN(at, BY_COUNTER));
        look.counter = at < BY_COUNTER
                           ? NULL
                           : kept_text(cell_text(&session->counters, at - BY_COUNTER, "name"));
        g_array_append_val(looks, look);
    }
    for (size_t at = 0; at < table_row_count(&session->functions); at++) {
        look_colour_by_function(&look, cell_text(&session->functions, at, "name"),
                                table_cell(&session->functions, at, "about").number);
        g_array_append_val(looks, look);
    }
    for (size_t at = 0; at < table_row_count(&windows); at++) {
        look_colour_by_window(&look, desk->view, desk->view_description, at);
        g_array_append_val(looks, look);
    }
    for (*current = 0; *current < looks->len; ++*current) {
        const struct look *own = &g_array_index(looks, struct look, *current);
        if (own->colouring == like->colouring && own->counter == like->counter &&
            SAME_BYTES(own->view, like->view))
            break;
    }
    return looks;
}

/* The longer of the two runs sets the time, so that both have one scale. */
static void hear_other(RanktapeDesk *desk)
{
    struct range *view = &desk->tape.view;
    if (desk->other && desk->other->outline && !desk->arguments->to_ns) {
        bool was_whole = view->length >= view->highest - view->lowest;
        view->highest = fmax((double)get_number(desk->session->outline, "duration_ns"),
                             (double)get_number(desk->other->outline, "duration_ns"));
        range_show(view, view->start, was_whole ? view->highest : range_value_at(view, 1));
        palette_learn_calls(palette_shared(), &desk->other->kinds);
    }
    desk_changed(desk);
}

void desk_compare(RanktapeDesk *desk, RanktapeSession *other)
{
    g_clear_object(&desk->other);
    desk->other = other;
    g_signal_connect_object(other, "changed", G_CALLBACK(hear_other), desk, G_CONNECT_SWAPPED);
    hear_other(desk);
}

RanktapeDesk *desk_new(RanktapeSession *session, const struct arguments *arguments, GError **error)
{
    RanktapeDesk *desk = g_object_new(DESK_TYPE, NULL);
    desk->arguments = arguments;
    desk->session = desk->resting.session = g_object_ref(session);
    desk->ranks = arguments->ranks;
    desk->event = figure_of_kind(&event_figure);
    desk->event_asker = (struct asker){session, hear_event, desk};
    desk->wait_asker = (struct asker){session, hear_wait, desk};
    desk->move_asker = (struct asker){session, hear_move, desk};
    desk->moment_asker = (struct asker){session, hear_moment, desk};
    desk->view_asker = (struct asker){session, hear_view, desk};
    desk->filter_asker = (struct asker){session, hear_filter, desk};
    palette_learn_calls(palette_shared(), &session->kinds);
    if (!arguments_apply(arguments, session, &desk->tape, &desk->resting.look, error))
        desk->resting.look = USUAL_LOOK;
    desk->followed_ns = arguments->at_ns ? -1 : desk->tape.playhead_ns;
    saved_restore_desk(desk);
    if (arguments->has_look || !desk->looks->len)
        g_array_append_val(g_array_set_size(desk->looks, 0), desk->resting.look);
    if (arguments->view.text)
        desk_load_view(desk, arguments->view);
    g_signal_connect_object(session, "changed", G_CALLBACK(desk_changed), desk, G_CONNECT_SWAPPED);
    return desk;
}

static void desk_finalize(GObject *object)
{
    RanktapeDesk *desk = RANKTAPE_DESK(object);
    struct asker *askers[] = {&desk->event_asker,  &desk->wait_asker, &desk->move_asker,
                              &desk->moment_asker, &desk->view_asker, &desk->filter_asker};
    for (size_t at = 0; at < G_N_ELEMENTS(askers); at++)
        asker_cancel(askers[at]);
    figure_release(&desk->event);
    g_clear_pointer(&desk->view_description, g_variant_unref);
    g_array_unref(desk->looks);
    g_array_unref(desk->bookmarks);
    g_clear_object(&desk->other);
    g_object_unref(desk->session);
    G_OBJECT_CLASS(desk_parent_class)->finalize(object);
}

static void desk_class_init(RanktapeDeskClass *class)
{
    GType type = G_TYPE_FROM_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = desk_finalize;
    signals[CHANGED] =
        g_signal_new("changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    signals[REVEAL] = g_signal_new("reveal", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                   G_TYPE_NONE, 1, G_TYPE_INT);
    signals[NOTICE] = g_signal_new("notice", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                   G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void desk_init(RanktapeDesk *desk)
{
    desk->active = &desk->resting;
    desk->looks = g_array_new(false, false, sizeof(struct look));
    desk->bookmarks = g_array_new(false, false, sizeof(struct bookmark));
}
