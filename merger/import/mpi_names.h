/* Foreign traces name their calls, and say no more of them. */
#pragma once

#include "formats/vocabulary.h"

/* The class of an MPI call, by its name as C spells it. */
enum call_class class_of_mpi_name(const char *name);
