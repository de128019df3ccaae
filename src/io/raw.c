/* Raw entries at an offset of the user's own MPI_File. */
#include "io/binary.h"

typedef struct request {
    MPI_File handle;
    binary_layout layout;
    bool writing;
} request;

static plait_status check_arguments(const request *asked, const shape *whole)
{
    const binary_layout *const layout = &asked->layout;
    if (asked->handle == MPI_FILE_NULL)
        return plait_fail(PLAIT_ERR_ARGUMENT, "file is MPI_FILE_NULL");
    if (layout->offset < 0 || plait_binary_end(layout, whole) == INT64_MAX)
        return plait_fail(PLAIT_ERR_ARGUMENT, "offset is %" PRId64 ", which is outside any file",
                          layout->offset);
    if (layout->order != PLAIT_COL_MAJOR && layout->order != PLAIT_ROW_MAJOR)
        return plait_fail(PLAIT_ERR_ARGUMENT, "order is %d, which is not a plait_order",
                          layout->order);
    return PLAIT_OK;
}

static plait_status check_file(const request *asked, const shape *whole)
{
    int mode = 0;
    TRY(plait_mpi_status(MPI_File_get_amode(asked->handle, &mode)));
    if (mode & (asked->writing ? MPI_MODE_RDONLY : MPI_MODE_WRONLY))
        return plait_fail(PLAIT_ERR_ARGUMENT, "file is open for %s only",
                          asked->writing ? "reading" : "writing");
    const int64_t end = plait_binary_end(&asked->layout, whole);
    MPI_Offset view_start = 0;
    MPI_Offset view_end = 0;
    TRY(plait_mpi_status(MPI_File_get_byte_offset(asked->handle, 0, &view_start)));
    TRY(plait_mpi_status(MPI_File_get_byte_offset(asked->handle, end, &view_end)));
    if (view_end - view_start != end)
        return plait_fail(PLAIT_ERR_ARGUMENT, "the view of file is not one of consecutive bytes");
    if (asked->writing || end == asked->layout.offset)
        return PLAIT_OK;
    MPI_Offset size = 0;
    TRY(plait_mpi_status(MPI_File_get_size(asked->handle, &size)));
    return plait_blame(plait_binary_check_size(&asked->layout, whole, size - view_start), "file");
}

static plait_status transfer(const io_call *call, const content *entries, const request *asked)
{
    TRY(plait_io_agree(call, check_file(asked, &entries->shape)));
    const io_file file = {.handle = asked->handle, .descriptor = -1};
    return plait_binary_transfer(call, entries, &file, &asked->layout);
}

static plait_status transfer_content(const char *name, const content *entries, MPI_File handle,
                                     int64_t offset, plait_order order)
{
    const request asked = {
        handle, {offset, order, plait_encoding_of(entries->type)}, !entries->operand.written};
    const plait_value values[] = {{"offset", (double)offset}, {"order", order}};
    const io_arguments given = {entries->operand, check_arguments(&asked, &entries->shape), 2,
                                values};
    io_call call;
    plait_status status = PLAIT_OK;
    if (plait_io_begin(name, given, &call, &status))
        status = transfer(&call, entries, &asked);
    plait_io_end(&call);
    return status;
}

plait_status plait_write_at(plait_array a, MPI_File file, int64_t offset, plait_order order)
{
    const content source = plait_content_of_array(a, false);
    return transfer_content(__func__, &source, file, offset, order);
}

plait_status plait_read_at(MPI_File file, int64_t offset, plait_order order, plait_array a)
{
    const content target = plait_content_of_array(a, true);
    return transfer_content(__func__, &target, file, offset, order);
}

plait_status plait_tensor_write_at(plait_tensor t, MPI_File file, int64_t offset, plait_order order)
{
    content source;
    TRY(plait_content_of_tensor(__func__, &t, false, &source));
    return transfer_content(__func__, &source, file, offset, order);
}

plait_status plait_tensor_read_at(MPI_File file, int64_t offset, plait_order order, plait_tensor t)
{
    content target;
    TRY(plait_content_of_tensor(__func__, &t, true, &target));
    return transfer_content(__func__, &target, file, offset, order);
}
