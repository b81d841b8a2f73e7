/* Goes through a source's actions, and sets its calls and array statements among its constructs. */
#include "analysis/fortran/walk.h"

struct placing {
    uint32_t node;
    uint32_t loop; /* the innermost that it is or lies in */
};

static void start_loop(struct source *source, struct node *loop, uint32_t outer)
{
    loop->work = ARENA_NEW(&source->arena, struct work);
    if (outer != NO_NODE)
        source->nodes.items[outer].work->has_inner_loops = true;
}

static struct placing place_construct(struct source *source, struct node node,
                                      const struct placing *places)
{
    struct placing around =
        node.parent == NO_NODE ? (struct placing){NO_NODE, NO_NODE} : places[node.parent];
    uint32_t own = (uint32_t)source->nodes.count;
    node.parent = around.node;
    if (node_is_loop(&node))
        start_loop(source, &node, around.loop);
    *VECTOR_ADD(source->nodes) = node;
    return (struct placing){own, node_is_loop(&node) ? own : around.loop};
}

/* Only at its end is a statement known to be one, so it goes in before its calls. */
static void insert_array(struct walk *walk, size_t first_node, size_t first_edge)
{
    struct source *source = walk->source;
    const struct statement *statement = walk->action->statement;
    const char *text = walk->action->text;
    VECTOR_ADD(source->nodes);
    struct node *nodes = source->nodes.items;
    for (size_t at = source->nodes.count - 1; at > first_node; at--) {
        nodes[at] = nodes[at - 1];
        nodes[at].parent = (uint32_t)first_node;
    }
    for (size_t at = first_edge; at < source->edges.count; at++)
        source->edges.items[at].call++;
    nodes[first_node] = (struct node){NODE_ARRAY,
                                      walk->node,
                                      statement->first_line,
                                      statement->last_line,
                                      statement->file,
                                      label_of(&source->arena, "", text, strchr(text, '\0'))};
    start_loop(source, &nodes[first_node], walk->loop);
    nodes[first_node].work->is_partial = source->nodes.count > first_node + 1;
}

static void walk_action(struct walk *walk, const struct action *action, struct placing place)
{
    struct source *source = walk->source;
    size_t first_node = source->nodes.count, first_edge = source->edges.count,
           first_access = source->accesses.count;
    walk->action = action;
    walk->node = place.node;
    walk->loop = place.loop;
    walk->at = action->text;
    walk->target = NULL;
    walk->listed_use = USE_READ;
    walk->has_failed = walk->is_of_arrays = false;
    walk->once = walk->for_each = (struct work){0};
    walk->arguments.count = walk->references.count = 0;
    if (!walk_take_action(walk)) {
        source_cannot_parse(source, action->statement);
        source->nodes.count = first_node;
        source->edges.count = first_edge;
        source->accesses.count = first_access;
        walk->references.count = 0;
        walk->is_of_arrays = false;
        walk->once = (struct work){.is_partial = true};
    }
    bool is_array = action->kind == ACTION_ASSIGN && walk->is_of_arrays;
    if (is_array)
        insert_array(walk, first_node, first_edge);
    work_commit(walk, is_array ? (uint32_t)first_node : NO_NODE);
}

void walk_source(const struct fortran *fortran, struct source *source, bool wants_variables)
{
    struct walk walk = {{fortran, source}, source, wants_variables};
    g_autofree struct placing *places = g_new0(struct placing, source->constructs.count + 1);
    size_t placed = 0;
    for (size_t at = 0; at <= source->actions.count; at++) {
        const struct action *action =
            at < source->actions.count ? &source->actions.items[at] : NULL;
        for (; placed < (action ? action->construct_count : source->constructs.count); placed++)
            places[placed] = place_construct(source, source->constructs.items[placed], places);
        if (action && action->construct != NO_NODE &&
            (wants_variables || (action->kind != ACTION_BOUNDS && action->kind != ACTION_DATA)))
            walk_action(&walk, action, places[action->construct]);
    }
    work_count_streams(&walk);
    for (struct scope *scope = source->scopes; scope; scope = scope->next)
        scope->placed_node = scope->node < placed ? places[scope->node].node : NO_NODE;
    for (size_t at = 0; at < source->inclusions.count; at++)
        source->inclusions.items[at].node = places[source->inclusions.items[at].node].node;
    g_clear_pointer(&source->constructs.items, g_free);
    g_clear_pointer(&source->actions.items, g_free);
    int_map_release(&walk.names.known);
    int_map_release(&walk.writes);
    int_map_release(&walk.touched);
    g_free(walk.counted.items);
    g_free(walk.arguments.items);
    g_free(walk.references.items);
}
