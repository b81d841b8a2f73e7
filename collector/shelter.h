/* Where the tracer does its rare and heavy work on a thread of the program's. That thread may have
 * a tiny stack, trap floating-point exceptions, or have been cancelled. */
#pragma once

/* Runs `work` on a stack of the tracer's own, with signals, cancellation and floating-point traps
 * held. Keeps `errno` and the floating-point flags. May be nested, and is safe in a signal handler.
 */
void shelter_run(void (*work)(void *data), void *data);
