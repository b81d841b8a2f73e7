/* libFuzzer's entry: reads its input as a view, and works out that view's table on FUZZ_TRACE. See
 * scripts/fuzz. */
#include "analysis/views/answer.h"
#include "merger/open.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    static struct timeline *timeline;
    static struct selection selection;
    if (!timeline) {
        timeline =
            merger_open(g_getenv("FUZZ_TRACE"), MERGE_ALWAYS, &(struct merge_observer){0}, NULL);
        g_assert_true(timeline &&
                      selection_parse(&selection, &(struct selection_text){0}, timeline, NULL));
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(View) view = view_parse((const char *)bytes, size_bytes, "view", NULL, &error);
    const struct view_table *chosen = view ? view_choose(view, NULL, &error) : NULL;
    g_autoptr(ViewAnswer) answer =
        chosen ? view_answer_new(view, chosen, timeline, &selection, &error) : NULL;
    g_assert_true(!answer != !error);
    CLEANUP(table_release) struct table table = {0};
    if (answer)
        view_answer_fill(answer, &table);
    return 0;
}
