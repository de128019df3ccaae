/* Small things that most tests need. */
#include "support/harness.h"

#include <stdlib.h>
#include <time.h>

int rank_in(MPI_Comm comm)
{
    int rank = 0;
    MPI_Comm_rank(comm, &rank);
    return rank;
}

int size_of(MPI_Comm comm)
{
    int size = 0;
    MPI_Comm_size(comm, &size);
    return size;
}

void *allocate(int64_t count, size_t size)
{
    void *memory = calloc(count > 0 ? (size_t)count : 1, size);
    if (!memory) {
        perror("the test cannot allocate its data");
        abort();
    }
    return memory;
}

void sleep_microseconds(int64_t duration)
{
    nanosleep(&(struct timespec){duration / 1000000, duration % 1000000 * 1000}, NULL);
}

/* The SplitMix64 generator. */
uint64_t random_bits(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

int64_t random_between(uint64_t *state, int64_t lowest, int64_t highest)
{
    return lowest + (int64_t)(random_bits(state) % (uint64_t)(highest - lowest + 1));
}
