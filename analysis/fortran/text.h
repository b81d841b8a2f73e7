/* Scans a statement. By then it is in lower case and has no blanks, so both source forms read
 * alike. What lies between quotes has its top bits set, so that no search stops there. */
#pragma once

#include "analysis/structure/arena.h"

#include <stdbool.h>
#include <stdint.h>

#define HIDDEN_BIT 0x80

/* Names are told apart by their hashes alone. */
struct name {
    const char *text;
    size_t length; /* 0 if there was none */
    uint64_t hash;
};

static inline char hide(char letter)
{
    return (char)((letter >= ' ' && letter <= '~' ? letter
                   : letter == '\t'               ? ' '
                                                  : '?') |
                  HIDDEN_BIT);
}

static inline bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

static inline bool is_blank(char letter)
{
    return (unsigned char)letter <= ' ';
}

static inline bool starts_name(char letter)
{
    return ((letter | ' ') >= 'a' && (letter | ' ') <= 'z') || letter == '_' || letter == '$';
}

static inline bool is_in_name(char letter)
{
    return starts_name(letter) || is_digit(letter);
}

/* A key for an int_map. */
static inline uint64_t hash_pair(uint64_t one, uint64_t other)
{
    uint64_t mixed = (one ^ one >> 31) * 0x9e3779b97f4a7c15 + other;
    return (mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9 >> 1;
}

static inline uint64_t hash_letter(uint64_t hash, char letter)
{
    return (hash ^ (unsigned char)letter) * 0x100000001b3 + 1;
}

/* Each `take` moves past what it finds, and otherwise stays. */
static inline struct name take_name(const char **at)
{
    struct name name = {*at};
    if (starts_name(**at)) {
        while (is_in_name(name.text[name.length]))
            name.hash = hash_letter(name.hash, name.text[name.length++]);
    }
    name.hash = hash_pair(name.hash, name.length);
    *at += name.length;
    return name;
}

static inline struct name name_at(const char *text)
{
    return take_name(&text);
}

static inline bool take(const char **at, const char *word)
{
    size_t length = 0;
    while (word[length] && word[length] == (*at)[length])
        length++;
    *at += word[length] ? 0 : length;
    return !word[length];
}

static inline bool starts_with(const char *text, const char *word)
{
    return take(&text, word);
}

/* It stops growing at a billion. */
static inline uint32_t take_number(const char **at)
{
    uint32_t number = 0;
    for (; is_digit(**at); ++*at)
        number = MIN(number, 100000000) * 10 + (uint32_t)(**at - '0');
    return number;
}

/* Whether it is one of the words, each of which has a blank on either side. */
bool name_is_among(struct name name, const char *words);

/* The first `wanted` outside brackets; or else the end of the text, or of the group around it. */
const char *find_outside(const char *at, char wanted);

/* Past the brackets that open there, if any do. */
const char *skip_group(const char *at);

/* Past a name with its subscripts and components. */
const char *skip_designator(const char *at);

/* The words, and then the text as people would space it, cut to fit a row. */
const char *label_of(struct arena *arena, const char *words, const char *text, const char *end);
