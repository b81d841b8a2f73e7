#include "viewer/window/commands.h"

#include "viewer/desk/saved.h"
#include "viewer/window/actions.h"
#include "viewer/window/application.h"

static void take_view_file(void *data, const char *path)
{
    struct shell *shell = data;
    g_autoptr(GError) error = NULL;
    g_autofree char *lower = g_ascii_strdown(path, -1);
    bool is_script = g_str_has_suffix(lower, ".lua");
    const char *text = is_script ? NULL : read_kept_text(path, &error);
    if (text)
        desk_load_view(shell->desk, (struct view_file){kept_text(path), text});
    else if (!is_script || !session_add_script(shell->desk->session, path, &error))
        shell_notice(shell, error->message);
}

static void take_run(void *shell, const char *path)
{
    shell_open(shell, path);
}

static void toggle_theme(void)
{
    AdwStyleManager *style = adw_style_manager_get_default();
    AdwColorScheme scheme = adw_style_manager_get_dark(style) ? ADW_COLOR_SCHEME_FORCE_LIGHT
                                                              : ADW_COLOR_SCHEME_FORCE_DARK;
    adw_style_manager_set_color_scheme(style, scheme);
    saved_set_number("scheme", scheme);
}

static void reconnect(RanktapeDesk *desk)
{
    if (desk->session->state == SESSION_CLOSED)
        session_reconnect(desk->session);
    if (desk->other && desk->other->state == SESSION_CLOSED)
        session_reconnect(desk->other);
}

void run_command(struct shell *shell, double command)
{
    switch ((int)command) {
    case OPEN_VIEW:
        choose_file(shell->window, GTK_FILE_CHOOSER_ACTION_OPEN,
                    "Open a Paraver view or a Lua script", NULL, take_view_file, shell);
        break;
    case OPEN_FOLDER:
        choose_file(shell->window, GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, "Open a recording", NULL,
                    take_run, shell);
        break;
    case OPEN_FILE:
        choose_file(shell->window, GTK_FILE_CHOOSER_ACTION_OPEN,
                    "Open a .prv, .prv.gz, .otf2 or .rtl file", NULL, take_run, shell);
        break;
    case SHOW_START:
        shell_show_start(shell, NULL);
        break;
    case SHOW_RECORD:
        shell_show_record(shell);
        break;
    case DERIVE:
        derive_dialog_show(shell);
        break;
    case EXPORT:
        export_ask(shell);
        break;
    case COPY:
        export_copy(shell);
        break;
    case RECONNECT:
        reconnect(shell->desk);
        break;
    case CLOSE:
        gtk_window_close(GTK_WINDOW(shell->window));
        break;
    case QUIT:
        application_quit();
        break;
    case THEME:
        toggle_theme();
        break;
    default:
        actions_show_shortcuts(shell);
    }
}
