/* Builds a Paraver view from one or two windows, shows it, and saves it as a .cfg. */
#include "analysis/views/functions.h"
#include "analysis/views/recipe.h"
#include "tools/output.h"
#include "viewer/window/shell.h"

enum {
    SPACING_PX = 8,
    MARGIN_PX = 16,
};

struct window_fields {
    GtkWidget *function;
    GtkWidget *parameters;
    GtkWidget *event_types;
    GtkWidget *compose;
    GtkWidget *compose_parameters;
};

struct dialog {
    GtkWidget *window;
    RanktapeDesk *desk;
    GtkWidget *grid;
    GtkWidget *name;
    struct window_fields windows[2];
    GtkWidget *operation;
    GtkWidget *level;
    GtkWidget *statistic;
    GtkWidget *has_codes;
    GtkWidget *message;
};

static const char no_operation[] = "none: only the first window";

static const char *text_of(GtkWidget *field)
{
    return GTK_IS_DROP_DOWN(field)
               ? gtk_string_object_get_string(gtk_drop_down_get_selected_item(GTK_DROP_DOWN(field)))
               : gtk_editable_get_text(GTK_EDITABLE(field));
}

static char *write_view(const struct dialog *own)
{
    const char *operation = text_of(own->operation);
    struct recipe recipe = {text_of(own->name),
                            .operation = g_str_equal(operation, no_operation) ? NULL : operation,
                            text_of(own->level), text_of(own->statistic),
                            gtk_check_button_get_active(GTK_CHECK_BUTTON(own->has_codes))};
    for (int at = 0; at < 2; at++) {
        const struct window_fields *fields = &own->windows[at];
        recipe.windows[at] = (struct recipe_window){
            text_of(fields->function), text_of(fields->parameters), text_of(fields->event_types),
            text_of(fields->compose), text_of(fields->compose_parameters)};
    }
    g_autoptr(GError) error = NULL;
    char *text = recipe_write(&recipe, &error);
    label_set(own->message, error ? error->message : "");
    return text;
}

static void show_view(const struct dialog *own)
{
    g_autofree char *text = write_view(own);
    if (text)
        desk_load_view(own->desk,
                       (struct view_file){kept_text("the derived view"), kept_text(text)});
}

static void save_to(void *data, const char *path)
{
    const struct dialog *own = data;
    g_autofree char *text = write_view(own), *words = g_strconcat("Saved ", path, NULL);
    g_autoptr(GError) error = NULL;
    CLEANUP(output_release) struct output output = {0};
    if (text && output_open(&output, path, &error) && fputs(text, output.stream) >= 0 &&
        output_finish(&output, &error))
        label_set(own->message, words);
    else if (error)
        label_set(own->message, error->message);
}

static void save_view(struct dialog *own)
{
    g_autofree char *text = write_view(own);
    if (text)
        choose_file(own->window, GTK_FILE_CHOOSER_ACTION_SAVE, "Save the view", "derived.cfg",
                    save_to, own);
}

static GtkWidget *list_functions(const RanktapeSession *session, enum function_kind kind,
                                 const char *usual)
{
    GtkStringList *names = gtk_string_list_new((const char *[]){usual, NULL});
    const struct function_traits *function;
    for (size_t at = 0; (function = function_at(kind, at)); at++) {
        if (g_ascii_strcasecmp(function->name, usual) != 0)
            gtk_string_list_append(names, function->name);
    }
    for (size_t row = 0; kind <= COMPOSE_FUNCTION && row < table_row_count(&session->functions);
         row++) {
        if (table_cell(&session->functions, row, "about").number == (kind == COMPOSE_FUNCTION))
            gtk_string_list_append(names, cell_text(&session->functions, row, "name"));
    }
    if (kind == DERIVING_FUNCTION)
        gtk_string_list_append(names, OPERATION_PLANES);
    return g_object_new(GTK_TYPE_DROP_DOWN, "model", names, "enable-search", TRUE, "expression",
                        gtk_property_expression_new(GTK_TYPE_STRING_OBJECT, NULL, "string"), NULL);
}

static GtkWidget *add_field(struct dialog *own, int row, int column, const char *title,
                            GtkWidget *field)
{
    if (!column)
        gtk_grid_attach(GTK_GRID(own->grid),
                        g_object_new(GTK_TYPE_LABEL, "label", title, "xalign", 1.0F, NULL), 0, row,
                        1, 1);
    gtk_accessible_update_property(GTK_ACCESSIBLE(field), GTK_ACCESSIBLE_PROPERTY_LABEL, title, -1);
    gtk_grid_attach(GTK_GRID(own->grid), expanded(field), 1 + column, row, 1, 1);
    return field;
}

static void add_window(struct dialog *own, int column)
{
    const RanktapeSession *session = own->desk->session;
    struct window_fields *fields = &own->windows[column];
    add_field(own, 1, column, "", label_new(column ? "Second window" : "First window", "heading"));
    fields->function = add_field(own, 2, column, "Function",
                                 list_functions(session, THREAD_FUNCTION, "State As Is"));
    fields->parameters = add_field(own, 3, column, "Its parameter",
                                   entry_new("A list of numbers", "Such as 1 for state 1"));
    fields->event_types = add_field(own, 4, column, "Event types",
                                    entry_new("A list, or a range", "MPI's are 50000001-50000005"));
    fields->compose =
        add_field(own, 5, column, "Then", list_functions(session, COMPOSE_FUNCTION, "As Is"));
    fields->compose_parameters = add_field(own, 6, column, "Its parameters",
                                           entry_new("One number for each", "One number for each"));
}

static void follow_operation(const struct dialog *own)
{
    for (int row = 1; row <= 6; row++)
        gtk_widget_set_sensitive(gtk_grid_get_child_at(GTK_GRID(own->grid), 2, row),
                                 !g_str_equal(text_of(own->operation), no_operation));
}

static void release(void *data)
{
    g_object_unref(((struct dialog *)data)->desk);
    g_free(data);
}

void derive_dialog_show(struct shell *shell)
{
    static const char *const levels[] = {"thread", "task", "appl",   "workload",
                                         "cpu",    "node", "system", NULL};
    static const char *const statistics[] = {
        "Time",          "% Time",  "# Bursts",           "Integral",
        "Average value", "Maximum", "Average Burst Time", NULL};
    struct dialog *own = g_new0(struct dialog, 1);
    own->desk = g_object_ref(shell->desk);
    own->grid = g_object_new(GTK_TYPE_GRID, "row-spacing", SPACING_PX / 2, "column-spacing",
                             SPACING_PX, NULL);
    own->name = add_field(own, 0, 0, "Name", entry_new("The view's name", "Derived view"));
    add_window(own, 0);
    add_window(own, 1);
    own->operation = add_field(own, 7, 0, "Operation",
                               list_functions(own->desk->session, DERIVING_FUNCTION, no_operation));
    own->level = add_field(own, 8, 0, "A row for each", gtk_drop_down_new_from_strings(levels));
    own->statistic =
        add_field(own, 9, 0, "The table gives", gtk_drop_down_new_from_strings(statistics));
    own->has_codes =
        add_field(own, 9, 1, "Codes",
                  gtk_check_button_new_with_mnemonic("Its values are _codes, not amounts"));
    own->message = expanded(label_new("", NULL));
    GtkWidget *show = button_new("_Show", NULL, G_CALLBACK(show_view), own),
              *save = button_new("S_ave as .cfg…", NULL, G_CALLBACK(save_view), own);
    gtk_button_set_use_underline(GTK_BUTTON(show), true);
    gtk_button_set_use_underline(GTK_BUTTON(save), true);
    gtk_widget_add_css_class(show, "suggested-action");
    own->window = dialog_new(
        shell->window, "Derive a view",
        spaced(COLUMN(NULL, own->grid, spaced(ROW(NULL, own->message, save, show), SPACING_PX, 0)),
               MARGIN_PX, MARGIN_PX));
    widget_own(own->window, "dialog", own, release);
    /* It goes with its run. */
    g_signal_connect_object(shell->run.stack, "unrealize", G_CALLBACK(gtk_window_destroy),
                            own->window, G_CONNECT_SWAPPED);
    g_signal_connect_swapped(own->operation, "notify::selected", G_CALLBACK(follow_operation), own);
    follow_operation(own);
    gtk_window_set_focus(GTK_WINDOW(own->window), own->name);
    gtk_window_present(GTK_WINDOW(own->window));
}
