/* What the command line asks of the viewer. */
#pragma once

#include "viewer/chart/tape.h"
#include "viewer/chart/theme.h"
#include "viewer/link/session.h"
#include "viewer/looks.h"

enum page {
    PAGE_OVERVIEW,
    PAGE_TIMELINE,
    PAGE_STATISTICS,
    PAGE_LOOPS,
    PAGE_COMPARE,
    PAGE_PROBLEMS,
    PAGE_SOURCE,
    PAGES,
};

extern const struct choice page_choices[];

/* Its texts are interned, and any may be NULL. */
struct arguments {
    const char *input;
    const char *compared;
    const char *ranks;
    const char *roots; /* a line for each */
    const char *scripts;
    const char *screenshot;
    const char *figure;
    const char *function; /* to colour by, if it is not a counter */
    int64_t from_ns;
    int64_t to_ns; /* 0 for the end */
    int64_t at_ns;
    int64_t page;
    int64_t style; /* -1 for what suits the colouring */
    struct look look;
    bool has_look;
    struct view_file view;
    int width_px; /* 0 for the usual size */
    int height_px;
    const struct theme *theme; /* NULL for the usual one */
    struct link_options link;
    gboolean exits_after_first_frame;
    gboolean times_tour;
};

/* Exits after --help and --version. */
MUST_USE bool arguments_parse(struct arguments *arguments, int argc, char **argv, GError **error);

/* With its scripts. */
MUST_USE RanktapeSession *arguments_open(const struct arguments *arguments, const char *location,
                                         GError **error);

/* What can be settled only once the run is open. */
MUST_USE bool arguments_apply(const struct arguments *arguments, const RanktapeSession *session,
                              struct tape *tape, struct look *look, GError **error);
