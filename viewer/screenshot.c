#include "viewer/screenshot.h"

#include "merger/progress.h"
#include "tools/command.h"
#include "viewer/link/asker.h"
#include "viewer/picture_file.h"

#include <math.h>

enum {
    USUAL_WIDTH_PX = 1600,
    USUAL_HEIGHT_PX = 900,
};

static void hear(void *data, enum frame_type type, GVariant *values)
{
    if (type == FRAME_ANSWER)
        *(GVariant **)data = g_variant_ref(values);
    if (type == FRAME_PROGRESS && values)
        command_observer.progress(get_text(values, "stage"),
                                  (double)get_number(values, "permille") / 1000, NULL);
}

static bool await_open(RanktapeSession *session, GError **error)
{
    while (session->state == SESSION_OPENING) {
        g_main_context_iteration(NULL, true);
        command_observer.progress(session->stage, session->fraction, NULL);
    }
    return !session->trouble || fail(error, "%s", session->trouble);
}

static GVariant *await_answer(RanktapeSession *session, const struct question *question,
                              GError **error)
{
    GVariant *answer = NULL;
    CLEANUP(asker_cancel) struct asker asker = {session, hear, &answer};
    for (asker_ask(&asker, question, AT_ONCE);
         asker.is_waiting && session->state != SESSION_CLOSED;)
        g_main_context_iteration(NULL, true);
    observer_end_progress(&command_observer);
    if (!answer)
        fail(error, "%s", asker.failure ? asker.failure : session->trouble);
    else if (g_str_has_prefix(get_text(answer, "notes"), "warning"))
        observer_note(&command_observer, "%s", get_text(answer, "notes"));
    return answer;
}

static bool save_timeline(const struct arguments *arguments, RanktapeSession *session,
                          struct picture picture, struct look look, GError **error)
{
    if (arguments->view.text) {
        g_autoptr(GVariant) description = await_answer(
            session, &(struct question){ASK_VIEW, .look.view = arguments->view}, error);
        if (!description)
            return false;
        look_colour_by_window(&look, arguments->view, description,
                              (size_t)get_number(description, "shown"));
        look.style = arguments->style < 0 ? look.style : arguments->style;
    }
    struct question question = {.ranks = arguments->ranks, .look = look};
    struct chart chart = picture_chart(&picture, picture_scale(arguments->screenshot));
    chart_fit_question(&chart, &question);
    g_autoptr(GVariant) answer = await_answer(session, &question, error);
    CLEANUP(scene_release) struct scene scene = {0};
    if (answer)
        scene_take(&scene, &question, answer);
    picture.scene = &scene;
    picture.outline = session->outline;
    return answer && picture_save(&picture, arguments->screenshot, error);
}

static bool save_figure(const struct arguments *arguments, RanktapeSession *session,
                        struct picture picture, const struct tape *tape, GError **error)
{
    CLEANUP(figure_release) struct figure figure = figure_named(arguments->figure, arguments->view);
    struct question question = figure.question;
    question.ranks = arguments->ranks;
    question.roots = arguments->roots;
    question.from_ns = llround(tape->view.lowest);
    question.to_ns = llround(tape->view.highest);
    question.time_ns = llround(tape->playhead_ns);
    if (question.subject == ASK_LOOP && arguments->at_ns) {
        g_autoptr(GVariant) moment = await_answer(
            session, &(struct question){ASK_MOMENT, 0, question.ranks, .time_ns = question.time_ns},
            NULL);
        question.path = kept_text(get_raw_text(moment, "loop_module"));
        question.name = kept_text(get_raw_text(moment, "loop_address"));
    }
    if (figure.kind->fit_question)
        figure.kind->fit_question(
            &figure, &(struct canvas){.width_px = picture.width_px, picture_body_px(&picture)},
            &question);
    g_autoptr(GVariant) answer = await_answer(session, &question, error);
    figure_take(&figure, &question, answer);
    picture.figure = &figure;
    picture.outline = session->outline;
    return answer && picture_save(&picture, arguments->screenshot, error);
}

bool screenshot_save(const struct arguments *arguments, RanktapeSession *session, GError **error)
{
    struct tape tape;
    struct look look;
    if (!await_open(session, error) || !arguments_apply(arguments, session, &tape, &look, error))
        return false;
    palette_learn_calls(palette_shared(), &session->kinds);
    struct picture picture = {arguments->width_px ? arguments->width_px : USUAL_WIDTH_PX,
                              arguments->height_px ? arguments->height_px : USUAL_HEIGHT_PX,
                              arguments->theme ? arguments->theme : &theme_light,
                              session->outline,
                              arguments->ranks,
                              .time_ns = tape.view};
    return arguments->figure ? save_figure(arguments, session, picture, &tape, error)
                             : save_timeline(arguments, session, picture, look, error);
}
