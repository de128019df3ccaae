/*
 * convert TYPE FROM TO [TYPE FROM TO]...
 *
 * Loads each file into an array of the type, which is a name such as "complex float" or "own", and
 * saves that. It runs in the locale of its environment. Prints each failure, and goes on.
 */
#include <locale.h>
#include <plait.h>
#include <string.h>

static plait_type type_named(const char *name, plait_type own)
{
    for (plait_type type = PLAIT_FLOAT; type <= PLAIT_BYTE; type++)
        if (strcmp(name, plait_type_name(type)) == 0)
            return type;
    return own;
}

static plait_status convert(plait_mesh *mesh, const char *type, const char *from, const char *to)
{
    plait_file_info info;
    plait_status status = plait_inspect(mesh, from, &info);
    if (status != PLAIT_OK)
        return status;
    plait_array a;
    status = plait_array_create(plait_block_cyclic(mesh, info.rows, info.cols, 3, 2, 0, 0),
                                type_named(type, info.type), &a);
    if (status == PLAIT_OK)
        status = plait_load(from, a);
    if (status == PLAIT_OK)
        status = plait_save(a, to);
    plait_array_free(&a);
    return status;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    (void)setlocale(LC_ALL, "");
    plait_mesh *mesh = NULL;
    int failures = plait_mesh_create(MPI_COMM_WORLD, 0, 0, PLAIT_COL_MAJOR, &mesh) != PLAIT_OK;
    const bool speaks = plait_mesh_rank(mesh) == 0;
    for (int i = 1; i + 2 < argc; i += 3)
        if (convert(mesh, argv[i], argv[i + 1], argv[i + 2]) != PLAIT_OK) {
            failures++;
            if (speaks)
                puts(plait_last_error());
        }
    if (speaks)
        printf("%d failed, and a half is %.1f\n", failures, 0.5);
    plait_mesh_free(mesh);
    MPI_Finalize();
    return 0;
}
