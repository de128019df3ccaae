/* Takes the place of scalapack.c in a build without ScaLAPACK. */
#include "contestants.h"

void add_scalapack(field *f, const problem *p)
{
    (void)f;
    (void)p;
}
