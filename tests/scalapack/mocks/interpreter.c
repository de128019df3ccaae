/* Like Python, loads the modules that it is given out of each other's sight, and runs each. A
 * module that is linked in runs first. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

int run(void) __attribute__((weak));

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int status = run ? run() : 0;
    for (int i = 1; i < argc && status == 0; i++) {
        void *module = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
        const union {
            void *address;
            int (*run)(void);
        } entry = {module ? dlsym(module, "run") : NULL};
        if (!entry.address)
            puts(dlerror());
        status = entry.run ? entry.run() : 1;
    }
    MPI_Finalize();
    return status;
}
