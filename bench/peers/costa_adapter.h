/* COSTA behind a C interface. It is a module loaded at run time, so that the benchmarks build
 * without COSTA or a C++ compiler. */
#ifndef BENCH_COSTA_ADAPTER_H
#define BENCH_COSTA_ADAPTER_H

#include "../copy/problem.h"

typedef struct costa_adapter {
    /* Builds both layouts. The type is one of the four floating-point ones. */
    void *(*create)(const problem *p, plait_type type);
    void (*run)(void *transform);
    void (*destroy)(void *transform);
} costa_adapter;

extern const costa_adapter bench_costa;

#endif
