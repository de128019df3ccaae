/*
 * Stands between plait and the system. The linker sends plait's calls of malloc, mmap and the like
 * here, and leaves MPI's own alone. They are counted, and can be made to fail.
 */
#ifndef FAULTS_SYSTEM_H
#define FAULTS_SYSTEM_H

#include "support/harness.h"

typedef enum {
    MEMORY_STEPS = 1, /* the heap, and private mappings */
    POOL_STEPS = 2, /* each piece taken from a pool, since any may be the one that needs a block */
    SHARING_STEPS = 4 /* making, growing, opening and mapping shared files */
} step_kinds;

/* Lets `skipped` steps of these kinds pass, and fails the next `count`. */
void fail_steps(unsigned kinds, int64_t skipped, int64_t count);
/* Ends that. Returns the name of the first step that failed, or NULL. */
const char *stop_failing(void);

typedef struct holdings {
    int64_t blocks, mapped_bytes, descriptors;
    int64_t shared_mappings, named_mappings; /* ever made; the latter of files that have a name */
} holdings;

holdings held_now(void);
void expect_no_leak_since(holdings before);

/* Until it is called with NULL, fopen finds only these: a path, its text, a path ... and NULL. */
void pretend_files(const char *const *paths_and_texts);

#endif
