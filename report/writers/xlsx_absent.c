#include "report/writers/writers.h"

const bool can_write_xlsx = false;

bool document_write_xlsx(G_GNUC_UNUSED const struct document *document, G_GNUC_UNUSED FILE *out,
                         GError **error)
{
    return fail(error, "this build cannot write workbooks; build it with libxlsxwriter");
}
