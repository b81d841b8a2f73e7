/* Joins lines of either source form into statements, and hands those to the parser. */
#pragma once

#include "analysis/fortran/macros.h"
#include "analysis/fortran/source.h"

enum form {
    FORM_FIXED,
    FORM_WIDE, /* fixed, but with no last column */
    FORM_FREE,
};

/* It starts zeroed but for the first three. */
struct joiner {
    struct parser *parser;
    struct macros *macros;
    enum form form;
    bool has_macros;
    bool has_cut_text;

    VECTOR(char) raw; /* without comments, with its strings hidden, and with \n between lines */
    VECTOR(uint32_t) lines;
    VECTOR(struct line_break) breaks;
    const struct code_file *file;
    char quote;
    uint32_t hollerith_left;
    bool is_directive;
    bool continues; /* the last line ended with & */
};

void joiner_take_line(struct joiner *joiner, const struct code_file *file, uint32_t number,
                      const char *line, const char *end);

/* Hands on what it holds, unless that is known to go on. */
void joiner_settle(struct joiner *joiner);
void joiner_finish(struct joiner *joiner);
