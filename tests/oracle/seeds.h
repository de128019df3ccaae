/*
 * Seeded cases. A failure prints its seed, and `SEED=n program 'test on 4 ranks*'` runs that case
 * alone. SOAK=x runs x times as many cases (0.5, 100), and SHOW_CASES=1 prints each move first.
 */
#ifndef ORACLE_SEEDS_H
#define ORACLE_SEEDS_H

#include "support/harness.h"

typedef void seeded_case(MPI_Comm comm, uint64_t seed, const void *context);

/* Collective. Runs consecutive seeds until one fails. Each rank count and setting has its own. */
void for_seeds(MPI_Comm comm, int count, seeded_case *run, const void *context);

#endif
