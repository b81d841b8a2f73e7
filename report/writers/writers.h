/* A document in each format. A failed write to `out` is left for the caller to find. */
#pragma once

#include "formats/error.h"
#include "report/document.h"

typedef bool DocumentWriter(const struct document *document, FILE *out, GError **error);

DocumentWriter document_write_text, document_write_html, document_write_xlsx;

/* False if libxlsxwriter was missing from the build. */
extern const bool can_write_xlsx;
