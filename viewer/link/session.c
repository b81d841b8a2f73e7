#include "viewer/link/session.h"

#include "analysis/source/find.h"
#include "merger/progress.h"
#include "tools/command.h"
#include "viewer/link/asker.h"
#include "viewer/link/own_work.h"

static guint changed_signal;
int64_t own_work_us;

G_DEFINE_TYPE(RanktapeSession, session, G_TYPE_OBJECT)

static void announce(RanktapeSession *session, enum session_state state)
{
    session->state = state;
    g_signal_emit(session, changed_signal, 0);
}

static void set_text(char **text, const char *value)
{
    g_free(*text);
    *text = g_strdup(value);
}

static void close_with(RanktapeSession *session, const char *trouble)
{
    g_clear_pointer(&session->link, link_close);
    set_text(&session->trouble, trouble);
    announce(session, SESSION_CLOSED);
}

static void lose(void *data, const char *cause)
{
    RanktapeSession *session = data;
    g_autofree char *trouble = g_strconcat(!session->host     ? "The analysis has stopped"
                                           : session->outline ? "The link to "
                                                              : "Cannot reach trace-serve on ",
                                           session->host ? session->host : "",
                                           session->host && session->outline ? " is lost" : "",
                                           *cause ? ": " : "", cause, NULL);
    close_with(session, trouble);
}

static void ask(RanktapeSession *session, struct question question)
{
    session->opening = question;
    session->state = SESSION_OPENING;
    link_send(session->link, (struct frame_head){0}, question_pack(&question));
}

static void go_on(RanktapeSession *session)
{
    if (session->script_count < session->scripts->len) {
        ask(session, g_array_index(session->scripts, struct question, session->script_count++));
        return;
    }
    session->state = SESSION_OPEN;
    askers_resume(session);
    announce(session, SESSION_OPEN);
}

static void take_outline(RanktapeSession *session, GVariant *outline)
{
    g_clear_pointer(&session->outline, g_variant_unref);
    session->outline = g_variant_ref(outline);
    get_table(outline, "kinds", &session->kinds);
    get_table(outline, "tables", &session->tables);
    get_table(outline, "counters", &session->counters);
    get_table(outline, "functions", &session->functions);
    /* A folder of runs may get a newer one meanwhile. */
    const char *recording = kept_text(get_raw_text(outline, "recording"));
    session->path = recording ? recording : session->path;
}

static void print_notes(GVariant *values)
{
    g_auto(GStrv) notes = g_strsplit(get_text(values, "notes"), "\n", -1);
    for (char **note = notes; *note; note++)
        observer_note(&command_observer, "%s", *note);
}

static void connect_anew(RanktapeSession *session, int64_t wants);

static void take_frame(void *data, struct frame_head head, GVariant *values)
{
    COUNT_AS_OWN_WORK;
    g_autoptr(RanktapeSession) session = g_object_ref(data);
    if (get_number(values, "is_damaged") && !session->has_rebuilt) {
        session->has_rebuilt = true;
        observer_note(&command_observer, "the timeline is damaged, so it is built again");
        connect_anew(session, WANT_REBUILD);
    } else if (head.channel) {
        askers_take_frame(session, head, values);
    } else if (head.type == FRAME_PROGRESS) {
        set_text(&session->stage, get_text(values, "stage"));
        session->fraction = (double)get_number(values, "permille") / 1000;
        announce(session, SESSION_OPENING);
    } else if (head.type == FRAME_ANSWER) {
        print_notes(values);
        take_outline(session, values);
        go_on(session);
    } else if (session->opening.subject == ASK_SCRIPT) {
        set_text(&session->trouble, get_text(values, "message"));
        g_array_remove_index(session->scripts, --session->script_count);
        go_on(session);
    } else {
        print_notes(values);
        close_with(session, get_text(values, "message"));
    }
}

static void connect_anew(RanktapeSession *session, int64_t wants)
{
    g_autoptr(GError) error = NULL;
    g_clear_pointer(&session->link, link_close);
    set_text(&session->trouble, NULL);
    set_text(&session->stage, NULL);
    session->script_count = 0;
    session->link = link_open(session->host, session->options,
                              (struct link_listener){take_frame, lose, session}, &error);
    if (!session->link) {
        close_with(session, error->message);
        return;
    }
    ask(session, (struct question){ASK_OPEN, wants | (session->host ? WANT_PACKING : 0),
                                   .path = session->path});
    announce(session, SESSION_OPENING);
}

void session_reconnect(RanktapeSession *session)
{
    connect_anew(session, 0);
}

bool location_is_far(const char *location)
{
    size_t length = strcspn(location, ":/");
    return length && location[length] == ':' && !g_file_test(location, G_FILE_TEST_EXISTS);
}

RanktapeSession *session_new(const char *location, struct link_options options)
{
    RanktapeSession *session = g_object_new(SESSION_TYPE, NULL);
    g_autofree char *host =
        location_is_far(location) ? g_strndup(location, strcspn(location, ":")) : NULL;
    session->host = kept_text(host);
    session->path = kept_text(host ? strchr(location, ':') + 1 : location);
    session->options = options;
    connect_anew(session, 0);
    return session;
}

char *location_join(const char *host, const char *path)
{
    path = path ? path : ".";
    return host ? g_strconcat(host, ":", path, NULL) : g_canonicalize_filename(path, NULL);
}

char *session_location(const RanktapeSession *session)
{
    return location_join(session->host, session->path);
}

const char *read_kept_text(const char *path, GError **error)
{
    size_t size_bytes;
    g_autofree char *text = source_read(path, &size_bytes, error);
    if (text && (!size_bytes || memchr(text, 0, size_bytes))) {
        fail(error, "%s: this is %s", path, size_bytes ? "not text in ASCII or UTF-8" : "empty");
        return NULL;
    }
    return kept_text(text);
}

bool session_add_script(RanktapeSession *session, const char *path, GError **error)
{
    struct question script = {ASK_SCRIPT, .path = kept_text(path),
                              .text = read_kept_text(path, error)};
    if (!script.text)
        return false;
    g_array_append_val(session->scripts, script);
    if (session->state == SESSION_OPEN) {
        set_text(&session->trouble, NULL);
        go_on(session);
    }
    return true;
}

static void session_finalize(GObject *object)
{
    RanktapeSession *session = RANKTAPE_SESSION(object);
    g_clear_pointer(&session->link, link_close);
    g_clear_pointer(&session->outline, g_variant_unref);
    table_release(&session->kinds);
    table_release(&session->tables);
    table_release(&session->counters);
    table_release(&session->functions);
    g_array_unref(session->scripts);
    g_hash_table_unref(session->askers);
    g_free(session->trouble);
    g_free(session->stage);
    G_OBJECT_CLASS(session_parent_class)->finalize(object);
}

static void session_class_init(RanktapeSessionClass *class)
{
    G_OBJECT_CLASS(class)->finalize = session_finalize;
    changed_signal = g_signal_new("changed", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL,
                                  NULL, NULL, G_TYPE_NONE, 0);
}

static void session_init(RanktapeSession *session)
{
    session->scripts = g_array_new(false, false, sizeof(struct question));
    session->askers = g_hash_table_new(NULL, NULL);
}
