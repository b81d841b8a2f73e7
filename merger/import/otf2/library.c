#include "merger/import/otf2/library.h"

static _Thread_local OTF2_ErrorCode first_failure;

static OTF2_ErrorCode take_failure(void *data, const char *file, uint64_t line,
                                   const char *function, OTF2_ErrorCode code, const char *format,
                                   va_list arguments)
{
    (void)data, (void)file, (void)line, (void)function, (void)format, (void)arguments;
    if (code > OTF2_SUCCESS && !first_failure)
        first_failure = code;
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

OTF2_Reader *library_open(const char *path)
{
    library_listen();
    OTF2_Reader *reader = OTF2_Reader_Open(path);
    if (reader)
        OTF2_Reader_SetSerialCollectiveCallbacks(reader);
    return reader;
}
