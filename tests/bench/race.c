/* A race of the benchmarks' harness, in which one contestant can be told to go wrong on the last
 * rank. The first peer is the faster one. */
#include "../../bench/harness/harness.h"

#include <unistd.h>

static double wrong;

static void run(void *number)
{
    usleep(*(const int *)number == 3 ? 2000 : 10);
}

static bool check(void *number)
{
    return *(const int *)number != wrong || bench_rank() < bench_ranks() - 1;
}

int main(int argc, char **argv)
{
    bench_begin(argc, argv, &(bench_option){"wrong", "a contestant, from 1", &wrong}, 1);
    bench_contestant contestants[] = {
        {"one-shot", BENCH_PLAIT, false, &(int){1}, .run = run, .check = check},
        {"fast-peer", BENCH_PEER, false, &(int){2}, .run = run, .check = check},
        {"slow-peer", BENCH_PEER, false, &(int){3}, .run = run, .check = check},
        {"own-arrays", BENCH_PLAIT, false, &(int){4}, .run = run, .check = check}};
    bench_race((bench_case){"copy", "case", 1}, contestants, 4);
    return bench_end();
}
