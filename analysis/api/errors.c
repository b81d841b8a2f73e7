#include "analysis/api/errors.h"

#include <errno.h>
#include <stdio.h>

static GPrivate latest_error = G_PRIVATE_INIT(g_free);
static void (*note_listener)(const char *note, void *data);
static void *listener_data;

const char *ranktape_error(void)
{
    const char *text = g_private_get(&latest_error);
    return text ? text : "";
}

int ranktape_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_private_replace(&latest_error, printable_text(text, -1));
    return -1;
}

int api_fail(const GError *error)
{
    return ranktape_fail("%s", error->message);
}

void api_forget_error(void)
{
    g_private_replace(&latest_error, NULL);
}

bool api_take_error(GError **error, const char *who)
{
    return *ranktape_error() ? fail(error, "%s", ranktape_error())
                             : fail(error, "'%s' failed, and gave no reason", who);
}

void ranktape_listen(void (*listener)(const char *note, void *data), void *data)
{
    note_listener = listener;
    listener_data = data;
}

static void pass_note(const char *text, void *data)
{
    (void)data;
    if (note_listener)
        note_listener(text, listener_data);
    else
        fprintf(stderr, "%s: %s\n", program_invocation_short_name, text);
}

const struct merge_observer api_observer = {pass_note};
