/* Gives each channel a process of its own, which inherits the open run. So any analysis can be
 * cancelled at once, gives all its memory back, and takes nothing else with it if it fails. */
#pragma once

/* Returns when the viewer has gone. */
void dispatcher_run(int in_fd, int out_fd);
