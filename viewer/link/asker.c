#include "viewer/link/asker.h"

enum {
    /* An answer that is nearly there is worth more than a fresh start. */
    NEAR_PATIENCE_US = 50000,
    FAR_PATIENCE_US = 200000,
    TURN_US = 60000,
    SLOW_US = 250000,
};

static void send_wanted(struct asker *asker)
{
    asker->sent = asker->wanted;
    asker->is_slow = asker->is_slow && asker->is_waiting;
    asker->is_waiting = true;
    asker->has_heard = false;
    asker->sent_us = g_get_monotonic_time();
    if (asker->session->state == SESSION_OPEN)
        link_send(asker->session->link, (struct frame_head){0, asker->channel, ++asker->serial},
                  question_pack(&asker->sent));
}

static void consider(struct asker *asker);

static gboolean on_time(void *data)
{
    struct asker *asker = data;
    asker->timer = 0;
    bool has_become_slow =
        asker->is_waiting && !asker->is_slow && g_get_monotonic_time() >= asker->sent_us + SLOW_US;
    if (has_become_slow) {
        asker->is_slow = true;
        asker->stage = NULL;
        asker->fraction = 0;
    }
    consider(asker);
    if (has_become_slow)
        asker->hear(asker->data, FRAME_PROGRESS, NULL);
    return G_SOURCE_REMOVE;
}

/* Sends what is held back if its time has come, and else sets the timer. */
static void consider(struct asker *asker)
{
    g_clear_handle_id(&asker->timer, g_source_remove);
    int64_t delay_us = !asker->has_question || SAME_BYTES(asker->sent, asker->wanted) ? INT32_MAX
                       : asker->urgency == IN_TURN ? (asker->is_waiting ? INT32_MAX : TURN_US)
                       : !asker->is_waiting || asker->has_heard ? 0
                       : asker->session->host                   ? FAR_PATIENCE_US
                                                                : NEAR_PATIENCE_US;
    if (delay_us < INT32_MAX && g_get_monotonic_time() >= asker->sent_us + delay_us) {
        send_wanted(asker);
        delay_us = INT32_MAX;
    }
    delay_us = MIN(delay_us, asker->is_waiting && !asker->is_slow ? SLOW_US : INT32_MAX);
    if (delay_us < INT32_MAX)
        asker->timer = g_timeout_add(
            (guint)MAX(asker->sent_us + delay_us - g_get_monotonic_time(), 0) / 1000 + 1, on_time,
            asker);
}

/* A worker finishes what its look needs, such as a sweep of the run, before any newer question. */
static bool prepares_in_vain(const struct asker *asker, const struct look *wanted)
{
    const struct look *sent = &asker->sent.look;
    return asker->is_waiting &&
           (sent->colouring != wanted->colouring || sent->shows & ~wanted->shows ||
            !SAME_BYTES(sent->view, wanted->view));
}

void asker_ask(struct asker *asker, const struct question *question, enum urgency urgency)
{
    if (asker->has_question && SAME_BYTES(*question, asker->wanted) && urgency == asker->urgency)
        return;
    if (prepares_in_vain(asker, &question->look))
        asker_cancel(asker);
    asker->wanted = *question;
    asker->urgency = urgency;
    if (!asker->channel) {
        asker->channel = ++g_object_ref(asker->session)->last_channel;
        g_hash_table_insert(asker->session->askers, GUINT_TO_POINTER(asker->channel), asker);
    }
    if (!asker->has_question)
        send_wanted(asker);
    asker->has_question = true;
    consider(asker);
}

void asker_ask_anew(struct asker *asker, const struct question *question)
{
    asker->has_question = false;
    asker_ask(asker, question, AT_ONCE);
}

void asker_cancel(struct asker *asker)
{
    RanktapeSession *session = asker->session;
    bool had_channel = asker->channel;
    g_clear_handle_id(&asker->timer, g_source_remove);
    if (had_channel && session->link)
        link_send(session->link, (struct frame_head){0, asker->channel, .type = FRAME_DROP}, NULL);
    if (had_channel)
        g_hash_table_remove(session->askers, GUINT_TO_POINTER(asker->channel));
    *asker = (struct asker){session, asker->hear, asker->data};
    if (had_channel)
        g_object_unref(session);
}

void askers_take_frame(RanktapeSession *session, struct frame_head head, GVariant *values)
{
    void *key = GUINT_TO_POINTER(head.channel);
    struct asker *asker = g_hash_table_lookup(session->askers, key);
    /* Work for an older question may be what the newer one waits for. */
    if (!asker || !asker->is_waiting ||
        (head.serial != asker->serial && head.type != FRAME_PROGRESS))
        return;
    if (head.type == FRAME_PROGRESS) {
        asker->stage = kept_text(get_text(values, "stage"));
        asker->fraction = (double)get_number(values, "permille") / 1000;
    } else {
        asker->has_heard = true;
        asker->is_waiting = head.type == FRAME_PART;
        asker->is_slow &= asker->is_waiting;
        asker->failure =
            head.type == FRAME_FAILURE ? g_intern_string(get_text(values, "message")) : NULL;
    }
    asker->hear(asker->data, head.type, values);
    if (g_hash_table_contains(session->askers, key))
        consider(asker);
}

void askers_resume(RanktapeSession *session)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, session->askers);
    for (struct asker *asker; g_hash_table_iter_next(&each, NULL, (void **)&asker);) {
        if (asker->is_waiting || (asker->failure && asker->has_question))
            send_wanted(asker);
        consider(asker);
    }
}
