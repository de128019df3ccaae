/* Stands in for scalapack.c where ScaLAPACK is not installed. */
#include "problem.h"

struct peer *peer_open(const problem *given)
{
    (void)given;
    return NULL;
}

void run_peer(workings *w, task which)
{
    (void)w;
    (void)which;
}

void peer_hand_over(workings *w)
{
    (void)w;
}

void peer_close(struct peer *p)
{
    (void)p;
}
