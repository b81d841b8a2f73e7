/* Runs one table through the C API, and prints its number of rows. */
#include <ranktape.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    ranktape_trace *trace = argc == 3 ? ranktape_open(argv[1]) : NULL;
    ranktape_table *table = trace ? ranktape_run(trace, argv[2]) : NULL;
    if (!table) {
        fprintf(stderr, "usage: run-table RUN TABLE: %s\n", ranktape_error());
        return 2;
    }
    printf("%lld\n", (long long)ranktape_table_rows(table));
    ranktape_close_table(table);
    ranktape_close(trace);
    return 0;
}
