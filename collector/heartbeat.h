/* A thread that notes the time ten times a second. Without it, a rank that hangs and is killed
 * would seem to have died at the moment that it hung. */
#pragma once

#include <stdint.h>

/* `time` lies in the mapped file. If no thread can be made, the recording does without. */
void heartbeat_start(uint64_t *time);
void heartbeat_stop(void);
