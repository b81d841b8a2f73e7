#include "tracer/mpi_errors.h"

#include "collector/definitions.h"
#include "collector/threads.h"

static enum error_class recorded_class(int code)
{
#define OWN_NUMBER(name, words) [ERROR_CLASS_##name] = MPI_ERR_##name,
    static const int numbers[ERROR_CLASS_END] = {FOR_EACH_ERROR_CLASS(OWN_NUMBER)};
    for (enum error_class each = ERROR_CLASS_OTHER; each < ERROR_CLASS_END; each++) {
        if (numbers[each] == class_of_error(code))
            return each;
    }
    return ERROR_CLASS_OTHER;
}

bool error_is_truncation(int result)
{
    return class_of_error(result) == MPI_ERR_TRUNCATE;
}

bool error_is_refusal(int result)
{
    static const int refusals[] = {MPI_ERR_BUFFER,   MPI_ERR_COUNT, MPI_ERR_TYPE,  MPI_ERR_COMM,
                                   MPI_ERR_RANK,     MPI_ERR_ROOT,  MPI_ERR_GROUP, MPI_ERR_OP,
                                   MPI_ERR_TOPOLOGY, MPI_ERR_DIMS,  MPI_ERR_ARG,   MPI_ERR_INFO};
    for (size_t index = 0; index < sizeof refusals / sizeof *refusals; index++) {
        if (class_of_error(result) == refusals[index])
            return true;
    }
    return false;
}

bool error_has_ended(int result, const MPI_Status *status)
{
    return class_of_error(result) == MPI_ERR_IN_STATUS
               ? status && status->MPI_ERROR != MPI_ERR_PENDING
               : error_is_truncation(result);
}

uint8_t *encode_error(uint8_t *to, int result)
{
    return varint_put(encode_token(to, TOKEN_ERROR), recorded_class(result));
}

uint8_t *encode_error_in_status(uint8_t *to, int result, const MPI_Status *statuses, int count)
{
    if (class_of_error(result) != MPI_ERR_IN_STATUS || !statuses)
        return to;
    for (int index = 0; index < count; index++) {
        int code = statuses[index].MPI_ERROR;
        if (code != MPI_SUCCESS && code != MPI_ERR_PENDING)
            return encode_error(to, code);
    }
    return to;
}

void errors_note_if_fatal(const void *handler, int code, const char *function)
{
    if (!rank_file_is_open() || (handler && (uintptr_t)handler != (uintptr_t)MPI_ERRORS_ARE_FATAL))
        return;
    const struct recorder *recorder = this_thread ? this_thread->recorder : NULL;
    definitions_add_fact(recorder ? recorder->id : 0, FATAL_ERROR_FACT, "%d %s",
                         recorded_class(code), function ? function : "");
}

void errors_note_exit(void)
{
    if (rank_file_is_open())
        definitions_add_fact(OF_RANK, EXITED_FACT, "yes");
}
