#include "io/direct.h"

#include "base/tuning.h"

/* How a share falls into runs: its fastest axes are whole and dense, the next one is cut into runs
 * of consecutive indices, and the slower ones are taken an index at a time. */
typedef struct run_plan {
    const content *of;
    plait_order order;
    int position,
        axis;      /* of the axis that is cut: among the file's from the fastest, and as given */
    int64_t layer; /* the entries for one index of it */
} run_plan;

static run_plan plan_runs(const content *of, plait_order order)
{
    const share *const mine = &of->share;
    run_plan plan = {of, order, 0, nth_fastest(&of->shape, order, 0), 1};
    while (plan.position + 1 < of->shape.axes &&
           mine->box.lengths[plan.axis] == of->shape.lengths[plan.axis]) {
        const int next = nth_fastest(&of->shape, order, plan.position + 1);
        const int64_t length = mine->box.lengths[plan.axis];
        if ((length > 1 && mine->strides[plan.axis] != plan.layer) ||
            (length > 1 && mine->box.lengths[next] > 1 &&
             mine->strides[next] != plan.layer * length))
            break;
        plan = (run_plan){of, order, plan.position + 1, next, plan.layer * length};
    }
    return plan;
}

/* How many local indices, from `local` on, make one run. Global indices only ever increase. */
static int64_t run_length(const run_plan *plan, int64_t local)
{
    const content *const of = plan->of;
    if (of->share.strides[plan->axis] != plan->layer)
        return 1;
    const int64_t start = of->global_index(of, plan->axis, local);
    int64_t length = 1;
    for (int64_t too_long = of->share.box.lengths[plan->axis] - local + 1; too_long - length > 1;) {
        const int64_t tried = length + (too_long - length) / 2;
        if (of->global_index(of, plan->axis, local + tried - 1) == start + tried - 1)
            length = tried;
        else
            too_long = tried;
    }
    return length;
}

static bool has_long_runs(const content *of, const binary_layout *layout)
{
    const int64_t entries = plait_shape_entries(&of->share.box);
    if (entries == 0)
        return true;
    const run_plan plan = plan_runs(of, layout->order);
    const int64_t length = of->share.box.lengths[plan.axis];
    int64_t allowed = 1 + entries * layout->stored.bytes / SHORTEST_MEAN_RUN;
    for (int64_t local = 0; local < length && allowed >= 0; local += run_length(&plan, local))
        allowed -= entries / plan.layer / length;
    return allowed >= 0;
}

plait_status plait_direct_applies(const io_call *call, const content *entries,
                                  const binary_layout *layout, bool *applies)
{
    enum { HELD, UNSUITED, COUNTS };
    const encoding own = plait_encoding_of(entries->type);
    const bool suits = entries->share.is_plain && own.kind == layout->stored.kind &&
                       own.bytes == layout->stored.bytes && !layout->stored.swapped &&
                       has_long_runs(entries, layout);
    const int64_t mine[COUNTS] = {plait_shape_entries(&entries->share.box), !suits};
    int64_t before[COUNTS];
    int64_t totals[COUNTS];
    TRY(plait_io_sum(call, COUNTS, mine, before, totals));
    /* Duplicates would be read or written more than once. */
    *applies = totals[UNSUITED] == 0 && totals[HELD] == plait_shape_entries(&entries->shape);
    return PLAIT_OK;
}

static plait_status transfer_run(const run_plan *plan, const int64_t *local, int64_t length,
                                 const io_file *file, const binary_layout *layout)
{
    const content *const of = plan->of;
    const int64_t size = layout->stored.bytes;
    int64_t global[MOST_FILE_AXES];
    byte *data = of->share.data;
    for (int k = 0; k < of->shape.axes; k++) {
        global[k] = of->global_index(of, k, local[k]);
        data += local[k] * of->share.strides[k] * size;
    }
    const int64_t offset =
        layout->offset + plait_shape_position(&of->shape, plan->order, global) * size;
    const int64_t bytes = length * plan->layer * size;
    for (int64_t done = 0; done < bytes; done += LONGEST_REQUEST) {
        const int64_t piece = min64(LONGEST_REQUEST, bytes - done);
        TRY(of->operand.written ? plait_io_read(file, offset + done, data + done, piece)
                                : plait_io_write(file, offset + done, data + done, piece));
    }
    return PLAIT_OK;
}

plait_status plait_direct_transfer(const content *entries, const io_file *file,
                                   const binary_layout *layout)
{
    const shape *const box = &entries->share.box;
    const run_plan plan = plan_runs(entries, layout->order);
    int64_t local[MOST_FILE_AXES] = {0};
    for (int64_t left = plait_shape_entries(box); left > 0;) {
        const int64_t length = run_length(&plan, local[plan.axis]);
        TRY(transfer_run(&plan, local, length, file, layout));
        left -= length * plan.layer;
        for (int n = plan.position; n < box->axes; n++) {
            const int k = nth_fastest(box, plan.order, n);
            local[k] = (local[k] + (k == plan.axis ? length : 1)) % box->lengths[k];
            if (local[k] > 0)
                break;
        }
    }
    return PLAIT_OK;
}
