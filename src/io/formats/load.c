/* Loading and inspecting. Rank 0 reads the header, and all ranks read the entries. */
#include "io/formats/header.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static plait_status open_and_read_header(const char *path, io_file *file, file_header *header)
{
    TRY(plait_io_open_locally(path, O_RDONLY, file));
    const int descriptor = fcntl(file->descriptor, F_DUPFD_CLOEXEC, 0);
    FILE *const stream = descriptor < 0 ? NULL : fdopen(descriptor, "rb");
    const plait_status status = stream ? plait_header_read(stream, file->bytes, header)
                                       : plait_io_system_error("cannot open it");
    if (stream)
        (void)fclose(stream);
    else if (descriptor >= 0)
        close(descriptor);
    return status;
}

/* Collective. The file stays open on rank 0. */
static plait_status share_header(io_call *call, const char *path, io_file *file,
                                 file_header *header)
{
    TRY(plait_io_set_path(call, path));
    return plait_io_share(call,
                          call->rank == 0 ? open_and_read_header(path, file, header) : PLAIT_OK,
                          header, sizeof *header);
}

/* ---- Loading ---- */

/* Once all ranks have opened the path. Another job may have saved to it in the meantime. */
static plait_status check_same_file(const char *path, const io_file *file,
                                    const file_header *header)
{
    struct stat opened;
    struct stat named;
    if (fstat(file->descriptor, &opened) == 0 && stat(path, &named) == 0 &&
        opened.st_ino == named.st_ino && file->bytes == header->file_bytes)
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_FILE,
                      "it changed while it was being opened, or the ranks see different files");
}

static plait_status load(io_call *call, const char *path, io_file *file, const content *target)
{
    file_header header;
    TRY(share_header(call, path, file, &header));
    if (header.is_text && target->tensor)
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "%s: Matrix Market holds matrices; load it into plait_tensor_as_array",
                          call->label);
    TRY(plait_io_agree(call, plait_shape_check(&header.shape, &target->shape)));
    TRY(plait_io_open(call, path, O_RDONLY, file));
    TRY(plait_io_agree(call, check_same_file(path, file, &header)));
    if (header.is_text)
        return plait_mtx_load(call, file, &header.text, target->operand.array);
    return plait_binary_transfer(call, target, file, &header.binary);
}

static plait_status load_content(const char *name, const char *path, const content *target)
{
    io_call call;
    io_file file = CLOSED_FILE;
    plait_status status = PLAIT_OK;
    if (plait_io_begin(name, (io_arguments){.operand = target->operand}, &call, &status))
        status = load(&call, path, &file, target);
    plait_io_close(&file);
    plait_io_end(&call);
    return status;
}

plait_status plait_load(const char *path, plait_array a)
{
    const content target = plait_content_of_array(a, true);
    return load_content(__func__, path, &target);
}

plait_status plait_tensor_load(const char *path, plait_tensor t)
{
    content target;
    TRY(plait_content_of_tensor(__func__, &t, true, &target));
    return load_content(__func__, path, &target);
}

/* ---- Inspecting ---- */

static plait_file_info describe(const file_header *header)
{
    const shape matrix =
        header->shape.axes <= 2 ? header->shape : plait_shape_without_unit_axes(&header->shape);
    plait_file_info info = {.rows = -1,
                            .cols = -1,
                            .axes = header->shape.axes,
                            .type = header->type,
                            .order = header->is_text ? PLAIT_COL_MAJOR : header->binary.order};
    memcpy(info.lengths, header->shape.lengths, sizeof info.lengths);
    if (matrix.axes <= 2) {
        info.rows = matrix.axes > 0 ? matrix.lengths[0] : 1;
        info.cols = matrix.axes > 1 ? matrix.lengths[1] : 1;
    }
    return info;
}

plait_status plait_inspect(plait_mesh *mesh, const char *path, plait_file_info *info)
{
    const io_arguments given = {.operand = plait_io_mesh_operand(mesh),
                                .verdict = info ? PLAIT_OK
                                                : plait_fail(PLAIT_ERR_ARGUMENT, "info is NULL")};
    io_call call;
    io_file file = CLOSED_FILE;
    file_header header = {0};
    plait_status status = PLAIT_OK;
    const bool begun = plait_io_begin(__func__, given, &call, &status);
    if (begun)
        status = share_header(&call, path, &file, &header);
    if (info)
        *info = begun && status == PLAIT_OK ? describe(&header) : (plait_file_info){0};
    plait_io_close(&file);
    plait_io_end(&call);
    return status;
}
