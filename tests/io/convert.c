/*
 * convert TYPE FROM TO [TYPE FROM TO]...
 *
 * Loads each file into an array of the type, which is a name such as "complex float" or "own", and
 * saves that. Files of more than two axes go through a tensor of their own type. It runs in the
 * locale of its environment. Prints each failure, and goes on. With KILLED_AT_A_MEBIBYTE set, the
 * system kills it when a file gets that long; the files of MPI itself are made before.
 */
#include <locale.h>
#include <plait.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static plait_type type_named(const char *name, plait_type own)
{
    for (plait_type type = PLAIT_FLOAT; type <= PLAIT_BYTE; type++)
        if (strcmp(name, plait_type_name(type)) == 0)
            return type;
    return own;
}

static plait_status convert_tensor(plait_mesh *mesh, const plait_file_info *info, const char *from,
                                   const char *to)
{
    plait_boxes *boxes = NULL;
    plait_tensor t = {0};
    plait_status status = plait_boxes_bricks(mesh, info->axes, info->lengths, NULL, &boxes);
    if (status == PLAIT_OK)
        status = plait_tensor_create(boxes, info->type, NULL, NULL, &t);
    if (status == PLAIT_OK)
        status = plait_tensor_load(from, t);
    if (status == PLAIT_OK)
        status = plait_tensor_save(t, to);
    plait_tensor_free(&t);
    plait_boxes_free(boxes);
    return status;
}

static plait_status convert(plait_mesh *mesh, const char *type, const char *from, const char *to)
{
    plait_file_info info;
    plait_status status = plait_inspect(mesh, from, &info);
    if (status != PLAIT_OK)
        return status;
    if (info.axes > 2)
        return convert_tensor(mesh, &info, from, to);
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
    if (getenv("KILLED_AT_A_MEBIBYTE"))
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, 1 << 20});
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
