/* One channel of a session. It has one question out at a time, and holds back all but the latest.
 */
#pragma once

#include "viewer/link/session.h"

enum urgency {
    AT_ONCE, /* it cancels the one that is out */
    IN_TURN, /* while the tape plays, it waits for that one and a little longer */
};

/* Set the first three members, and leave the rest zero. */
struct asker {
    RanktapeSession *session;
    /* Gets progress, parts, and the answer or the failure of `sent`. `values` may be NULL. */
    void (*hear)(void *data, enum frame_type type, GVariant *values);
    void *data;

    struct question sent;
    struct question wanted;
    bool has_question;
    bool is_waiting;
    bool is_slow; /* so its progress is worth showing */
    const char *stage;
    double fraction;
    const char *failure;

    uint32_t channel;
    uint32_t serial;
    bool has_heard;
    enum urgency urgency;
    int64_t sent_us;
    guint timer;
};

/* Does nothing if that is what it was last asked. */
void asker_ask(struct asker *asker, const struct question *question, enum urgency urgency);

/* The same for a question that is to be answered again even then. */
void asker_ask_anew(struct asker *asker, const struct question *question);

/* Ends the work on its question, and forgets it. It must be called before the asker goes. */
void asker_cancel(struct asker *asker);

static inline bool asker_is_settled(const struct asker *asker)
{
    return asker->has_question && !asker->is_waiting && SAME_BYTES(asker->sent, asker->wanted);
}

/* For the session. */
void askers_take_frame(RanktapeSession *session, struct frame_head head, GVariant *values);
void askers_resume(RanktapeSession *session);
