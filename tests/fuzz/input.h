/* Turns a fuzzer's bytes into meshes, layouts and views, sound or not. */
#ifndef FUZZ_INPUT_H
#define FUZZ_INPUT_H

#include "dist/array.h"

enum { MOST_RANKS = 12 };

/* Past its end, it gives zeros. */
typedef struct input {
    const uint8_t *next, *end;
} input;

/* From 0 to count - 1, for a count of at most 256. */
int take_choice(input *self, int count);
/* Mostly small, but also negative, or near any power of two. */
int64_t take_number(input *self);

/* Some of MOST_RANKS ranks, as `rank` sees them. */
plait_mesh *take_mesh(input *self, int rank);
/* A view of rows x cols entries if all goes well. It has no storage. */
plait_array take_array(input *self, plait_mesh *mesh, int64_t rows, int64_t cols);

/* Aborts unless it holds, which is how a fuzzer learns of a fault. */
#define require(condition) require_at(__FILE__, __LINE__, #condition, condition)
void require_at(const char *file, int line, const char *text, bool holds);

/* libFuzzer's entry point, in planner.c. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
/* How many moves it has planned, rather than found faulty or too large. */
extern int64_t moves_planned;

#endif
