#include "merger/survey_share.h"

enum {
    CLASS_SHIFT = 16,
};

struct rank_outline {
    uint64_t clock_id;
    uint32_t row_count;
    uint32_t is_present;
};

struct sharing {
    struct merge *merge;
    struct findings *findings;
};

void findings_init(struct findings *findings)
{
    *findings = (struct findings){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                  g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

void findings_release(struct findings *findings)
{
    g_hash_table_unref(findings->kinds);
    g_hash_table_unref(findings->texts);
}

/* Ranks of two builds may differ on an id. Any of them may be first, so the lower one counts. */
static void add_kind(struct findings *findings, const char *name, size_t meaning)
{
    void *known;
    if (!g_hash_table_lookup_extended(findings->kinds, name, NULL, &known) ||
        meaning < GPOINTER_TO_SIZE(known))
        g_hash_table_insert(findings->kinds, g_strdup(name), GSIZE_TO_POINTER(meaning));
}

void findings_add_call(struct findings *findings, const char *name, uint32_t id,
                       enum call_class call_class)
{
    add_kind(findings, name, (size_t)call_class << CLASS_SHIFT | id);
}

void findings_add_text(struct findings *findings, const char *text)
{
    if (!g_hash_table_contains(findings->texts, text))
        g_hash_table_insert(findings->texts, g_strdup(text), NULL);
}

static void put_table(ByteVector *own, GHashTable *table)
{
    GHashTableIter each;
    parcel_put_number(own, g_hash_table_size(table));
    g_hash_table_iter_init(&each, table);
    for (void *text, *value; g_hash_table_iter_next(&each, &text, &value);) {
        parcel_put_text(own, text);
        parcel_put_number(own, GPOINTER_TO_SIZE(value));
    }
}

static void put_findings(struct merge *merge, const struct findings *findings, ByteVector *own)
{
    put_table(own, findings->kinds);
    put_table(own, findings->texts);
    parcel_put_number(own, merge->clocks.all->len);
    for (guint index = 0; index < merge->clocks.all->len; index++)
        PARCEL_PUT(own, *(struct run_clock *)merge->clocks.all->pdata[index]);
    for (uint32_t index = merge->first_own_rank; index < merge->end_own_rank; index++) {
        const struct merged_rank *rank = &merge->ranks[index];
        struct rank_outline outline = {rank->clock ? rank->clock->id : 0, rank->record.row_count,
                                       rank->clock != NULL};
        PARCEL_PUT(own, outline);
    }
    communicators_put(&merge->communicators, own);
}

static void take_findings(uint32_t from, struct parcel *parcel, void *data)
{
    struct sharing *sharing = data;
    struct merge *merge = sharing->merge;
    for (uint64_t count = parcel_take_number(parcel); count; count--) {
        const char *name = parcel_take_text(parcel);
        add_kind(sharing->findings, name, parcel_take_number(parcel));
    }
    for (uint64_t count = parcel_take_number(parcel); count; count--, parcel_take_number(parcel))
        findings_add_text(sharing->findings, parcel_take_text(parcel));
    for (uint64_t count = parcel_take_number(parcel); count; count--) {
        struct run_clock clock = PARCEL_TAKE(parcel, struct run_clock);
        clocks_add(&merge->clocks, &clock);
    }
    uint32_t end = mergers_first_rank(merge->mergers, from + 1, merge->rank_count);
    for (uint32_t rank = mergers_first_rank(merge->mergers, from, merge->rank_count); rank < end;
         rank++) {
        struct rank_outline outline = PARCEL_TAKE(parcel, struct rank_outline);
        merge->ranks[rank].record.row_count = outline.row_count;
        merge->ranks[rank].clock =
            outline.is_present ? g_hash_table_lookup(merge->clocks.by_id, &outline.clock_id) : NULL;
    }
    communicators_take(&merge->communicators, parcel);
}

static GList *sorted_keys(GHashTable *table)
{
    return g_list_sort(g_hash_table_get_keys(table), (GCompareFunc)strcmp);
}

void survey_share(struct merge *merge, struct findings *findings)
{
    if (merge->mergers->count > 1) {
        CLEANUP(bytes_release) ByteVector own = {0};
        put_findings(merge, findings, &own);
        communicators_release(&merge->communicators);
        communicators_init(&merge->communicators, merge->rank_count,
                           merge->folder->header.rank_count);
        mergers_share(merge->mergers, &own, take_findings, &(struct sharing){merge, findings});
    }
    g_autoptr(GList) kinds = sorted_keys(findings->kinds);
    for (GList *name = kinds; name; name = name->next) {
        size_t meaning = GPOINTER_TO_SIZE(g_hash_table_lookup(findings->kinds, name->data));
        merge->kind_by_call[meaning % (MAX_CALL_ID + 1)] =
            names_kind(&merge->names, name->data, (enum call_class)(meaning >> CLASS_SHIFT));
    }
    g_autoptr(GList) texts = sorted_keys(findings->texts);
    for (GList *text = texts; text; text = text->next)
        names_text(&merge->names, text->data);
    if (merge->mergers->count > 1)
        names_seal(&merge->names);
}
