/* Makes one rank's file look as if it came from another machine, with a wrong clock. */
#include "formats/file_io.h"
#include "formats/recording_encode.h"
#include "formats/recording_file.h"

#include <fcntl.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    g_autoptr(RecordingFile) file = argc == 5 ? recording_file_open(argv[1], NULL) : NULL;
    if (!file) {
        fputs("usage: skew RANK_FILE CLOCK_ID OFFSET_S DRIFT_PPM\n", stderr);
        return 2;
    }
    struct recording_header header = file->header;
    struct clock_anchor first = header.anchors[0], last = file->last_anchor;
    header.clock_id = g_ascii_strtoull(argv[2], NULL, 10);
    header.start_unix_ns += (int64_t)(g_ascii_strtod(argv[3], NULL) * 1e9);
    /* Later than any block's anchor, so that this one counts. */
    double stretch = 2 * (1 + g_ascii_strtod(argv[4], NULL) / 1e6);
    header.anchors[1] = (struct clock_anchor){
        first.ticks + 2 * (last.ticks - first.ticks),
        first.monotonic_ns + (int64_t)(stretch * (double)(last.monotonic_ns - first.monotonic_ns))};
    seal_recording_header(&header);
    CLEANUP(close_fd) int fd = open(argv[1], O_WRONLY | O_CLOEXEC);
    return write_at(fd, &header, sizeof header, 0) ? 0 : 2;
}
