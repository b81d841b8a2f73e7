/* What a job's launcher tells through the environment. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Both are true where the launcher does not tell. They serve before MPI has started. */
bool launcher_is_first_rank(void);
bool launcher_is_first_on_host(void);

/* Mixes the variable's value, if it is set, into `hash`, so that a key is never kept itself. */
uint64_t hash_variable(const char *name, uint64_t hash);
