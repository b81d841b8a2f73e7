/* From a file that the user names to its binaries. */
#pragma once

#include "analysis/code/binary.h"

typedef bool binary_visitor(struct binary *binary, void *data, GError **error);

/* Visits a program, a shared library or an object file; each member of a static library; or what an
 * assembly file assembles to. */
MUST_USE bool inputs_visit(const char *path, binary_visitor *visit, void *data, GError **error);

/* The same for a text of assembly. With MACHINES, it takes the one that the text is written for. */
MUST_USE bool inputs_visit_assembly(const char *name, const char *text, size_t size_bytes,
                                    enum machine machine, binary_visitor *visit, void *data,
                                    GError **error);
