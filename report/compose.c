#include "report/compose.h"

#include "analysis/words.h"
#include "report/sections/sections.h"

static const struct section sections[] = {
    {"verdict", add_verdict},
    {"warnings", add_warnings},
    {"findings", add_findings},
    {"errors", add_errors},
    {"problems", add_problems},
    {"timeline", add_timeline},
    {"efficiency", add_efficiency},
    {"matrix", add_matrix},
    {"flame_graph", add_flame_graph},
    {"hot_functions", add_hot_functions},
    {"hot_loops", add_hot_loops},
    {"loop_details", add_loop_details},
    {"roofline", add_roofline},
    {"machine", add_machine},
    {"bindings", add_bindings},
    {"trust", add_trust},
    {"scaling_verdict", add_scaling_verdict},
    {"scaling", add_scaling},
    {"scaling_losses", add_scaling_losses},
    {"comparison", add_comparison_verdict},
};

const struct section *section_find(const char *name, GError **error)
{
    g_autofree char *wanted = g_strdelimit(g_strdup(name), "- ", '_');
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t at = 0; at < G_N_ELEMENTS(sections); at++) {
        if (g_ascii_strcasecmp(wanted, sections[at].name) == 0)
            return &sections[at];
        g_string_append_printf(names, "%s%s", at ? ", " : "", sections[at].name);
    }
    fail(error, "there is no section '%.80s'; the sections are: %s", name, names->str);
    return NULL;
}

struct block *section_add_block(struct report *report, const struct part *part,
                                enum block_kind kind, const char *title, const char *text)
{
    struct block *block =
        document_add(&report->document, kind, part->caption ? part->caption : title, text);
    block->most_rows = part->most_rows;
    return block;
}

bool section_can_show(struct report *report, const char *name, const struct table *table)
{
    if (table->failure) {
        g_autofree char *text =
            g_strdup_printf("The table '%s' is missing: %s.", name, table->failure->message);
        document_add(&report->document, BLOCK_WARNING, NULL, text);
    }
    return table_row_count(table);
}

static bool open_subject(struct subject *subject, const struct timeline *timeline,
                         const struct selection *selection, GError **error)
{
    subject_open(subject, timeline, selection);
    const GError *failure = subject_table(subject, "summary")->failure;
    return !failure || fail(error, "%s", failure->message);
}

bool report_take_before(struct report *report, const struct timeline *timeline,
                        const struct selection *selection, GError **error)
{
    if (!open_subject(&report->before, timeline, selection, error))
        return false;
    for (size_t at = 0; at < report->layout->parts.count; at++) {
        const struct part *part = &report->layout->parts.items[at];
        if (part->kind == PART_COMPARISON)
            subject_table(&report->before, part->analysis->name);
    }
    return subject_finish(&report->before, error);
}

static void name_document(struct report *report)
{
    const struct timeline *timeline = report->run.timeline;
    const struct selection *selection = report->run.selection;
    const char *program = timeline_text(timeline, timeline->header.program);
    g_autofree char *title = g_path_get_basename(*program ? program : report->run.name);
    report->document.title =
        printable_text(report->layout->title ? report->layout->title : title, -1);

    g_autoptr(GString) text =
        g_string_new(timeline->recording_path ? timeline->recording_path : report->run.name);
    g_autoptr(GDateTime) start =
        timeline->header.start_unix_ns > 0
            ? g_date_time_new_from_unix_utc(timeline->header.start_unix_ns / 1000000000)
            : NULL;
    g_autofree char *date = start ? g_date_time_format(start, ", %Y-%m-%d %H:%M UTC") : NULL;
    g_string_append(text, date ? date : "");
    if (selection->rank_count < timeline->rank_count)
        g_string_append_printf(text, ", only %u of its %u ranks", selection->rank_count,
                               timeline->rank_count);
    if (selection->from_ns > 0 || selection->to_ns < timeline->header.duration_ns) {
        g_autofree char *from = words_of_amount(VALUE_TIME, (double)selection->from_ns),
                        *to = words_of_amount(VALUE_TIME, (double)selection->to_ns);
        g_string_append_printf(text, ", only from %s to %s", from, to);
    }
    report->document.subtitle = printable_text(text->str, -1);
}

static bool add_part(struct report *report, const struct part *part, GError **error)
{
    if (part->kind == PART_TABLE)
        return add_table(report, part, error);
    if (part->kind == PART_VIEW)
        return add_view(report, part, error);
    if (part->kind == PART_COMPARISON)
        add_comparison(report, part);
    else if (part->kind == PART_SECTION)
        part->section->add(report, part);
    else if (part->kind == PART_TEXT)
        document_add(&report->document, BLOCK_PARAGRAPH, NULL, part->value);
    return true;
}

static void drop_empty_chapter(struct document *document)
{
    guint count = document->blocks ? document->blocks->len : 0;
    if (count && document_block(document, count - 1)->kind == BLOCK_HEADING)
        g_ptr_array_remove_index(document->blocks, count - 1);
}

bool report_compose(struct report *report, const struct timeline *timeline,
                    const struct selection *selection, GError **error)
{
    struct document *document = &report->document;
    document_release(document);
    if (!open_subject(&report->run, timeline, selection, error))
        return false;
    name_document(report);
    for (size_t at = 0; at < report->layout->parts.count; at++) {
        const struct part *part = &report->layout->parts.items[at];
        if (part->kind == PART_HEADING) {
            drop_empty_chapter(document);
            document_add(document, BLOCK_HEADING, part->value, NULL);
        }
        if (!add_part(report, part, error) || !timeline_check(timeline, error))
            return false;
    }
    drop_empty_chapter(document);
    if (!document->blocks || !document->blocks->len)
        document_add(document, BLOCK_PARAGRAPH, NULL, "This run has nothing for this report.");
    return subject_finish(&report->run, error);
}

void report_release(struct report *report)
{
    subject_release(&report->run);
    subject_release(&report->before);
    table_release(&report->scaling);
    table_release(&report->losses);
    g_clear_pointer(&report->incomplete_runs, g_ptr_array_unref);
    document_release(&report->document);
}
