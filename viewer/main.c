/* trace-view: browses and plays a run, or saves a picture of it. */
#include "tools/command.h"
#include "viewer/screenshot.h"
#include "viewer/window/application.h"

static bool view(const struct arguments *arguments, GError **error)
{
    /* The run opens while GTK starts. */
    g_autoptr(RanktapeSession) session =
        arguments->input ? arguments_open(arguments, arguments->input, error) : NULL;
    if (arguments->input && !session)
        return false;
    return arguments->screenshot ? screenshot_save(arguments, session, error)
                                 : application_run(arguments, g_steal_pointer(&session), error);
}

int main(int argc, char **argv)
{
    struct arguments arguments = {0};
    g_autoptr(GError) error = NULL;
    return arguments_parse(&arguments, argc, argv, &error) && view(&arguments, &error)
               ? EXIT_DONE
               : command_fail(error);
}
