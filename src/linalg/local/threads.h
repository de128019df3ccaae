/* The threads of the BLAS in use, for the length of one call of plait. */
#ifndef PLAIT_LINALG_THREADS_H
#define PLAIT_LINALG_THREADS_H

/* `wanted` is the tuning's field. Every claim is followed by a release in the same thread. */
void plait_threads_claim(int wanted);
void plait_threads_release(void);

#endif
