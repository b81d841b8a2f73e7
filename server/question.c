#include "server/question.h"

#include "analysis/table/packing.h"

/* clang-format off */
#define FIELD(member) {#member, offsetof(struct question, member),                                 \
    _Generic(((struct question *)NULL)->member, const char *: true, default: false)}
/* clang-format on */

static const struct field {
    const char *name;
    size_t offset;
    bool is_text;
} fields[] = {
    FIELD(subject),
    FIELD(wants),
    FIELD(ranks),
    FIELD(from_ns),
    FIELD(to_ns),
    FIELD(time_ns),
    FIELD(reach_ns),
    FIELD(look.colouring),
    FIELD(look.style),
    FIELD(look.folding),
    FIELD(look.sort),
    FIELD(look.shows),
    FIELD(look.counter),
    FIELD(look.view.name),
    FIELD(look.view.text),
    FIELD(look.view.choice),
    FIELD(highlight.senders.first),
    FIELD(highlight.senders.count),
    FIELD(highlight.receivers.first),
    FIELD(highlight.receivers.count),
    FIELD(highlight.view.name),
    FIELD(highlight.view.text),
    FIELD(highlight.view.choice),
    FIELD(highlight.cells.objects[0]),
    FIELD(highlight.cells.objects[1]),
    FIELD(highlight.cells.values[0]),
    FIELD(highlight.cells.values[1]),
    FIELD(highlight.cells.planes[0]),
    FIELD(highlight.cells.planes[1]),
    FIELD(columns),
    FIELD(first),
    FIELD(count),
    FIELD(room),
    FIELD(loop_room),
    FIELD(whose),
    FIELD(row),
    FIELD(line),
    FIELD(least_share),
    FIELD(name),
    FIELD(path),
    FIELD(text),
    FIELD(column),
    FIELD(closed),
    FIELD(roots),
    FIELD(what_if.network),
    FIELD(what_if.function),
    FIELD(what_if.faster),
    FIELD(what_if.is_balanced),
    FIELD(only.severity),
    FIELD(only.state),
    FIELD(only.kind),
    FIELD(only.text),
    FIELD(only.is_hot),
};
_Static_assert(G_N_ELEMENTS(fields) * sizeof(int64_t) == sizeof(struct question),
               "every member is listed");

const char *const layer_names[LAYERS] = {"main", "loops", "flags", "highlight"};

const char *kept_text(const char *text)
{
    return text && *text ? g_intern_string(text) : NULL;
}

GVariant *question_pack(const struct question *question)
{
    g_auto(GVariantDict) values = G_VARIANT_DICT_INIT(NULL);
    for (const struct field *field = fields; field < fields + G_N_ELEMENTS(fields); field++) {
        int64_t number;
        memcpy(&number, (const char *)question + field->offset, sizeof number);
        if (number && field->is_text)
            put_text(&values, field->name, G_STRUCT_MEMBER(const char *, question, field->offset));
        else if (number)
            put_number(&values, field->name, number);
    }
    return g_variant_dict_end(&values);
}

struct question question_unpack(GVariant *packed)
{
    struct question question = {0};
    for (const struct field *field = fields; field < fields + G_N_ELEMENTS(fields); field++) {
        int64_t number = get_number(packed, field->name);
        if (field->is_text)
            G_STRUCT_MEMBER(const char *, &question, field->offset) =
                kept_text(get_raw_text(packed, field->name));
        else
            memcpy((char *)&question + field->offset, &number, sizeof number);
    }
    return question;
}
