/* What a race needs from the command line and the output file. */
#ifndef BENCH_SESSION_H
#define BENCH_SESSION_H

#include "harness.h"

bool session_admits(const char *contestant);
double session_budget(void);
void session_record(bench_case which, const char *contestant, bench_role role, const char *metric,
                    double value);
void session_mark_wrong(void);
double largest_over_ranks(double value);

#endif
