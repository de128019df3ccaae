#include "peers/petsc.h"

#include "harness/harness.h"

#include <petscsys.h>

void petsc_must(int code)
{
    bench_must(code == 0 ? PLAIT_OK : plait_fail(PLAIT_ERR_ARGUMENT, "PETSc's error %d", code));
}

void petsc_begin(void)
{
    petsc_must(PetscInitializeNoArguments());
}

void petsc_end(void)
{
    petsc_must(PetscFinalize());
}
