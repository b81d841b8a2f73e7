/* Where it ran. What many ranks or hosts have in common is said once. */
#include "analysis/machine/facts.h"
#include "analysis/table/page.h"
#include "analysis/table/reshape.h"
#include "report/sections/sections.h"

enum {
    MOST_VALUES_OF_FACT = 4,
    MOST_FACTS = 100,
};

static const struct column fact_columns[] = {
    {"fact", VALUE_TEXT, "what it is about; a name in capitals is an environment variable"},
    {"value", VALUE_MIXED, "as the ranks last saw it"},
    {"ranks", VALUE_COUNT, "how many have it"},
};

struct fact {
    const char *name;
    const char *values[MOST_VALUES_OF_FACT];
    int64_t counts[MOST_VALUES_OF_FACT + 1]; /* the last is of all other values */
    int64_t most_bytes;
};

typedef VECTOR(struct fact) FactVector;

static void count_fact(FactVector *facts, const char *name, const char *value)
{
    size_t at = 0;
    while (at < facts->count && !g_str_equal(facts->items[at].name, name))
        at++;
    if (at == MOST_FACTS || !*value)
        return;
    if (at == facts->count)
        *VECTOR_ADD(*facts) = (struct fact){name};
    struct fact *fact = &facts->items[at];
    if (g_str_has_suffix(name, "_bytes")) {
        fact->most_bytes = MAX(fact->most_bytes, g_ascii_strtoll(value, NULL, 10));
        return;
    }
    size_t which = 0;
    while (which < MOST_VALUES_OF_FACT && fact->values[which] &&
           strcmp(fact->values[which], value) != 0)
        which++;
    if (which < MOST_VALUES_OF_FACT)
        fact->values[which] = value;
    fact->counts[which]++;
}

static void list_fact(struct table *table, const struct fact *fact)
{
    g_autofree char *title = column_title(&(struct column){fact->name, .help = ""}),
                    *of_most = g_strdup_printf(
                        "%.*s, the most",
                        (int)MAX(strlen(title), strlen(" bytes")) - (int)strlen(" bytes"), title);
    if (fact->most_bytes)
        TABLE_ADD_ROW(table, table_keep_text(table, of_most),
                      value_number(VALUE_BYTES, fact->most_bytes), {0});
    for (size_t at = 0; at <= MOST_VALUES_OF_FACT && fact->counts[at]; at++)
        TABLE_ADD_ROW(
            table, table_keep_text(table, title),
            table_keep_text(table, at < MOST_VALUES_OF_FACT ? fact->values[at] : "[others]"),
            value_number(VALUE_COUNT, fact->counts[at]));
}

static void add_facts(struct report *report, const struct part *part)
{
    const struct timeline *timeline = report->run.timeline;
    const struct selection *selection = report->run.selection;
    FactVector list = {0};
    for (guint index = 0; index < selection->rows->len; index++) {
        struct timeline_row row = selection_row(selection, timeline, index);
        if (row.thread)
            continue;
        count_fact(&list, "host", timeline_text(timeline, timeline_rank(timeline, row.rank).host));
        for (struct facts facts = facts_of_rank(timeline, row.rank); facts_next(&facts);) {
            if (!*facts.thread)
                count_fact(&list, facts.name, facts.value);
        }
    }
    struct block *block =
        list.count ? section_add_block(report, part, BLOCK_TABLE, "The job", NULL) : NULL;
    if (block) {
        block->table = TABLE_OF(fact_columns);
        block->is_by_columns = true;
        block->most_rows = part->most_rows ? part->most_rows : MOST_KEPT_ROWS;
    }
    for (size_t at = 0; block && at < list.count; at++)
        list_fact(&block->table, &list.items[at]);
    g_free(list.items);
}

static const struct column host_columns[] = {
    {"host", VALUE_TEXT, "the first of its kind"},
    {"hosts", VALUE_COUNT, "how many have the same processors and caches"},
    {"processor", VALUE_TEXT, ""},
    {"memory", VALUE_BYTES, "of the first"},
    {"sockets", VALUE_COUNT, ""},
    {"NUMA nodes", VALUE_COUNT},
    {"cores", VALUE_COUNT, ""},
    {"cpus", VALUE_COUNT, "hardware threads"},
    {"L1", VALUE_BYTES, "one such cache"},
    {"L2", VALUE_BYTES, "one such cache"},
    {"L3", VALUE_BYTES, "one such cache"},
};

enum {
    HOST_NAME,
    HOST_COUNT,
    HOST_PROCESSOR,
    HOST_MEMORY,
    HOST_COLUMNS = G_N_ELEMENTS(host_columns),
};

static void describe_part(struct value *host, const struct table *topology, size_t row)
{
    static const char *const parts[HOST_COLUMNS] = {[HOST_MEMORY] = "Machine",
                                                    "Package",
                                                    "NUMANode",
                                                    "Core",
                                                    "PU",
                                                    "L1Cache",
                                                    "L2Cache",
                                                    "L3Cache"};
    if (table_cell(topology, row, "model").type)
        host[HOST_PROCESSOR] = table_cell(topology, row, "model");
    const char *part = text_or(table_cell(topology, row, "part"), "");
    for (size_t column = HOST_MEMORY; column < HOST_COLUMNS; column++) {
        if (g_str_equal(part, parts[column]))
            host[column] = host_columns[column].type == VALUE_COUNT
                               ? value_number(VALUE_COUNT, host[column].number + 1)
                               : table_cell(topology, row, "bytes");
    }
}

static void count_host(struct table *hosts, const struct value *host)
{
    for (size_t row = 0; row < table_row_count(hosts); row++) {
        struct value *known = hosts->values.items + row * HOST_COLUMNS;
        bool is_same =
            g_str_equal(text_or(known[HOST_PROCESSOR], ""), text_or(host[HOST_PROCESSOR], ""));
        for (size_t column = HOST_MEMORY + 1; column < HOST_COLUMNS; column++)
            is_same &= known[column].number == host[column].number;
        if (is_same) {
            known[HOST_COUNT].number++;
            return;
        }
    }
    table_add_copy(hosts, host);
}

void add_machine(struct report *report, const struct part *part)
{
    add_facts(report, part);
    const struct excerpt *excerpt =
        subject_excerpt(&report->run, "topology", NULL, MOST_SORTED_ROWS);
    const struct table *topology = &excerpt->table;
    if (!section_can_show(report, "topology", topology))
        return;
    bool is_cut = excerpt->whole_count > table_row_count(topology);
    struct table *hosts = &document_add(&report->document, BLOCK_TABLE, "Hosts",
                                        is_cut ? "Only the first hosts are counted." : NULL)
                               ->table;
    *hosts = TABLE_OF(host_columns);
    for (size_t row = 0; row < table_row_count(topology);) {
        struct value host[HOST_COLUMNS] = {table_cell(topology, row, "host"),
                                           value_number(VALUE_COUNT, 1)};
        do
            describe_part(host, topology, row++);
        while (row < table_row_count(topology) &&
               !g_str_equal(text_or(table_cell(topology, row, "part"), ""), "Machine"));
        if (!is_cut || row < table_row_count(topology))
            count_host(hosts, host);
    }
}

void add_bindings(struct report *report, const struct part *part)
{
    static const struct column columns[] = {
        RANK_COLUMN,
        THREAD_COLUMN,
        {"host", VALUE_TEXT, "where it ran"},
        {"cpus", VALUE_TEXT, "the CPUs that it was last allowed to run on"},
    };
    const struct timeline *timeline = report->run.timeline;
    const struct selection *selection = report->run.selection;
    CLEANUP(table_release) struct table table = TABLE_OF(columns);
    bool is_known = false;
    for (guint index = 0; index < MIN(selection->rows->len, MAX(part->most_rows, MOST_KEPT_ROWS));
         index++) {
        struct timeline_row row = selection_row(selection, timeline, index);
        const char *cpus = facts_find(facts_of_rank(timeline, row.rank), (int)row.thread, "cpus");
        is_known |= *cpus != '\0';
        TABLE_ADD_ROW(
            &table, value_number(VALUE_ID, row.rank), value_number(VALUE_ID, row.thread),
            value_text_if_any(timeline_text(timeline, timeline_rank(timeline, row.rank).host)),
            value_text_if_any(cpus));
    }
    if (!is_known)
        return;
    struct block *block = section_add_block(report, part, BLOCK_TABLE, "Bindings",
                                            "The CPUs that each thread was allowed to run on.");
    table_copy_columns(&block->table, &table, NULL);
    block->whole_count = selection->rows->len;
}
