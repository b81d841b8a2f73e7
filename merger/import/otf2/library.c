#include "merger/import/otf2/library.h"

#include <setjmp.h>

static _Thread_local OTF2_ErrorCode first_failure;
static _Thread_local jmp_buf *way_out;

static OTF2_ErrorCode take_failure(void *data, const char *file, uint64_t line,
                                   const char *function, OTF2_ErrorCode code, const char *format,
                                   va_list arguments)
{
    (void)data, (void)file, (void)line, (void)function, (void)format, (void)arguments;
    if (code > OTF2_SUCCESS && !first_failure)
        first_failure = code;
    if (first_failure && way_out)
        longjmp(*way_out, 1);
    return code;
}

void library_listen(void)
{
    static gsize is_registered;
    if (g_once_init_enter(&is_registered)) {
        OTF2_Error_RegisterCallback(take_failure, NULL);
        g_once_init_leave(&is_registered, 1);
    }
    first_failure = OTF2_SUCCESS;
}

const char *library_failure(void)
{
    return first_failure ? OTF2_Error_GetDescription(first_failure) : NULL;
}

bool library_close_safely(void (*close)(void *data), void *data)
{
    jmp_buf here;
    way_out = &here;
    if (!first_failure && !setjmp(here))
        close(data);
    way_out = NULL;
    return !first_failure;
}

OTF2_Reader *library_open(const char *path)
{
    library_listen();
    OTF2_Reader *reader = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? OTF2_Reader_Open(path) : NULL;
    if (reader)
        OTF2_Reader_SetSerialCollectiveCallbacks(reader);
    return reader;
}
