/* Open MPI raises every error through one function. Standing in for it tells why MPI ended a job,
 * and leaves the program's error handlers and MPI's own message as they are. */
#include "formats/compiler.h"
#include "tracer/backend.h"
#include "tracer/lookup.h"

#include <errno.h>

EXPORTED int ompi_errhandler_invoke(void *handler, void *object, int object_type, int code,
                                    const char *function);

int ompi_errhandler_invoke(void *handler, void *object, int object_type, int code,
                           const char *function)
{
    int saved_errno = errno;
    if (recording && recording->before_error)
        recording->before_error(handler, code, function);
    __typeof__(&ompi_errhandler_invoke) real = lookup_next(__func__, __builtin_return_address(0));
    errno = saved_errno;
    return real ? real(handler, object, object_type, code, function) : code;
}
