/* One event's details, in the side panel and on the card that follows the pointer. */
#pragma once

#include "viewer/figures/figure.h"

/* Of `event_figure`. Its owner fills the second from a question of its own. */
enum {
    EVENT_LINES,
    EVENT_WAIT,
};

/* In place of the wait, on a run so long that its waits are only found on request. */
void event_offer_wait(struct figure *figure);

/* A wait's cause, or else the other end of a message, or whoever came last. */
struct target event_partner(const struct figure *figure);

/* Sets the canvas's content to the card's size. Its `cr` may be NULL, to learn just that. */
void event_paint_card(const struct figure *figure, struct canvas *canvas);
