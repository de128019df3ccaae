/* Saving, in the format that the path's ending names. */
#include "io/formats/mtx/mtx.h"
#include "io/formats/npy.h"
#include "io/replace.h"

#include <string.h>
#include <strings.h>

static bool ends_with(const char *path, const char *ending)
{
    const size_t length = strlen(path);
    return length >= strlen(ending) && strcasecmp(path + length - strlen(ending), ending) == 0;
}

/* The order in which most ranks store their shares, which spares a transposition. */
static plait_status choose_order(const io_call *call, const content *source, plait_order *order)
{
    const shape *const box = &source->share.box;
    int first = 0;
    int last = box->axes - 1;
    while (first < last && box->lengths[first] <= 1)
        first++;
    while (first < last && box->lengths[last] <= 1)
        last--;
    const int64_t vote = compare64(source->share.strides[last], source->share.strides[first]);
    int64_t before = 0;
    int64_t lead = 0;
    TRY(plait_io_sum(call, 1, &vote, &before, &lead));
    *order = lead >= 0 ? PLAIT_COL_MAJOR : PLAIT_ROW_MAJOR;
    return PLAIT_OK;
}

static plait_status save_npy(const io_call *call, const content *source, const char *path)
{
    plait_order order = PLAIT_COL_MAJOR;
    TRY(choose_order(call, source, &order));
    char header[LONGEST_WRITTEN_NPY_HEADER];
    const binary_layout layout =
        plait_npy_format_header(&source->shape, source->type, order, header);
    replacement fresh;
    plait_status status =
        plait_replacement_begin(call, path, plait_binary_end(&layout, &source->shape), &fresh);
    if (status == PLAIT_OK)
        status = plait_binary_transfer(call, source, &fresh.file, &layout);
    /* The header comes last, so that what a killed save leaves behind cannot be loaded. */
    if (status == PLAIT_OK)
        status = plait_io_agree(
            call, plait_io_write(&fresh.file, 0, header, call->rank == 0 ? layout.offset : 0));
    return plait_replacement_finish(call, &fresh, status);
}

static plait_status save_mtx(const io_call *call, const content *source, const char *path)
{
    if (source->tensor)
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "%s: Matrix Market holds matrices; save a tensor as .npy", call->label);
    if (!plait_is_number(source->type))
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "%s: Matrix Market holds only numbers; save %s entries as .npy",
                          call->label, plait_type_name(source->type));
    replacement fresh;
    plait_status status = plait_replacement_begin(call, path, 0, &fresh);
    if (status == PLAIT_OK)
        status = plait_mtx_save(call, source, &fresh.file);
    return plait_replacement_finish(call, &fresh, status);
}

static plait_status save(io_call *call, const content *source, const char *path)
{
    TRY(plait_io_set_path(call, path));
    if (ends_with(path, ".npy"))
        return save_npy(call, source, path);
    if (ends_with(path, ".mtx"))
        return save_mtx(call, source, path);
    return plait_fail(PLAIT_ERR_ARGUMENT, "%s: the path must end in .npy or .mtx", call->label);
}

static plait_status save_content(const char *name, const content *source, const char *path)
{
    io_call call;
    plait_status status = PLAIT_OK;
    if (plait_io_begin(name, (io_arguments){.operand = source->operand}, &call, &status))
        status = save(&call, source, path);
    plait_io_end(&call);
    return status;
}

plait_status plait_save(plait_array a, const char *path)
{
    const content source = plait_content_of_array(a, false);
    return save_content(__func__, &source, path);
}

plait_status plait_tensor_save(plait_tensor t, const char *path)
{
    content source;
    TRY(plait_content_of_tensor(__func__, &t, false, &source));
    return save_content(__func__, &source, path);
}
