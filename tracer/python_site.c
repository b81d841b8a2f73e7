#include "tracer/python_site.h"

#include "collector/handle_map.h"
#include "collector/settings.h"

#include <dlfcn.h>

#define PYTHON_FUNCTIONS(X)                                                                        \
    X(int, Py_IsInitialized, void)                                                                 \
    X(void *, PyGILState_GetThisThreadState, void)                                                 \
    X(int, PyGILState_Ensure, void)                                                                \
    X(void, PyGILState_Release, int)                                                               \
    X(void, PyErr_Fetch, void **, void **, void **)                                                \
    X(void, PyErr_Restore, void *, void *, void *)                                                 \
    X(void *, PyEval_GetFrame, void)                                                               \
    X(void *, PyFrame_GetCode, void *)                                                             \
    X(void *, PyFrame_GetBack, void *)                                                             \
    X(void, Py_IncRef, void *)                                                                     \
    X(int, PyFrame_GetLineNumber, void *)                                                          \
    X(void *, PyObject_GetAttrString, void *, const char *)                                        \
    X(const char *, PyUnicode_AsUTF8, void *)                                                      \
    X(void, Py_DecRef, void *)

#define DECLARE(result, name, ...)                                                                 \
    result (*name)(__VA_ARGS__); /* NOLINT(bugprone-macro-parentheses) */
static struct {
    PYTHON_FUNCTIONS(DECLARE)
    int (*PyFrame_GetLasti)(void *); /* since 3.11 */
    bool is_whole;
} python;

/* Code objects to module ids. Each is kept alive, so that its address is never another's. */
static struct handle_map functions = HANDLE_MAP_INITIALIZER;
static struct handle_map lines = HANDLE_MAP_INITIALIZER;

static void find_functions(void)
{
#define FIND(result, name, ...)                                                                    \
    python.is_whole &= (python.name = dlsym(RTLD_DEFAULT, #name)) != NULL;
    python.is_whole = true;
    PYTHON_FUNCTIONS(FIND)
    python.PyFrame_GetLasti = dlsym(RTLD_DEFAULT, "PyFrame_GetLasti");
}

static const char *text_of(void *object)
{
    const char *text = object ? python.PyUnicode_AsUTF8(object) : NULL;
    return text ? text : "";
}

/* Takes over the reference to `code`. */
static uint32_t module_of(void *code)
{
    uint32_t module = (uint32_t)handle_map_get(&functions, (uintptr_t)code);
    if (module) {
        python.Py_DecRef(code);
        return module;
    }
    void *name = python.PyObject_GetAttrString(code, "co_name");
    void *path = python.PyObject_GetAttrString(code, "co_filename");
    module = modules_add_script(text_of(name), text_of(path));
    python.Py_DecRef(name);
    python.Py_DecRef(path);
    handle_map_set(&functions, (uintptr_t)code, module);
    return module;
}

/* Python finds a line by reading its function from the start, which takes long in a long script. */
static struct code_place place_of(void *frame)
{
    uint32_t module = module_of(python.PyFrame_GetCode(frame));
    if (!python.PyFrame_GetLasti)
        return (struct code_place){module, (uint32_t)python.PyFrame_GetLineNumber(frame)};
    uint64_t instruction = (uint64_t)module << 32 | (uint32_t)python.PyFrame_GetLasti(frame);
    uint32_t line = (uint32_t)handle_map_get(&lines, instruction);
    if (!line) {
        line = (uint32_t)python.PyFrame_GetLineNumber(frame);
        handle_map_set(&lines, instruction, line);
    }
    return (struct code_place){module, line};
}

void python_site_find(struct callers *callers)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_functions);
    if (!python.is_whole || !python.Py_IsInitialized() || !python.PyGILState_GetThisThreadState())
        return;

    /* mpi4py gives up the interpreter's lock around most calls. */
    int lock_state = python.PyGILState_Ensure();
    void *error[3];
    python.PyErr_Fetch(&error[0], &error[1], &error[2]);
    void *frame = python.PyEval_GetFrame();
    python.Py_IncRef(frame);
    for (uint32_t count = 1; frame; count++) {
        callers->is_script = true;
        callers->count = count;
        callers->script_places[count - 1] = place_of(frame);
        void *outer = count < settings.caller_count ? python.PyFrame_GetBack(frame) : NULL;
        python.Py_DecRef(frame);
        frame = outer;
    }
    python.PyErr_Restore(error[0], error[1], error[2]);
    python.PyGILState_Release(lock_state);
}
