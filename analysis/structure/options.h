/* What the user may say about a program's structure. */
#pragma once

/* A zeroed one takes the sources that a run names, and gives all rows. */
struct source_options {
    char *folder; /* or one source file, or a binary */
    char **roots; /* under which a run's sources may lie now */
    char **definitions;
    char **include_folders;
    double balance; /* in bytes for each flop; 0 for the measured or the usual one */

    /* These narrow a table. */
    char *search;
    char *procedure;
    double least_share;
    int depth;

    struct kept_code *kept; /* if this is set, the code is read once for all tables */
};
