/* The order of the axes in which each tensor is stored, and so walked. */
#include "tensor/moves/tensor_plan.h"

enum { ORDERS_AT_ONCE = 4 };

/* A rank's order for a tensor counts the more, the more of its axes have several indices there, and
 * among equals, the more entries it has. */
typedef struct order_vote {
    int64_t entries;
    axis_order order;
    int16_t long_axes;
} order_vote;

static order_vote vote_on_order(const tensor_list *given, int index)
{
    const box used = used_box(given, index);
    order_vote made = {box_entries(&used),
                       plait_order_by_stride(&used, used_tensor(given, index)->strides), 0};
    for (int k = 0; k < MOST_AXES; k++)
        made.long_axes = (int16_t)(made.long_axes + (made.entries > 0 && box_extent(&used, k) > 1));
    return made;
}

static void keep_weightier(void *left, const void *right, void *unused)
{
    (void)unused;
    order_vote *const a = left;
    const order_vote *const b = right;
    for (int i = 0; i < ORDERS_AT_ONCE; i++)
        if (b[i].long_axes != a[i].long_axes ? b[i].long_axes > a[i].long_axes
                                             : b[i].entries > a[i].entries)
            a[i] = b[i];
}

static uint64_t hash_of_orders(const tensor_list *given)
{
    uint64_t hash = 0;
    for (int i = 0; i < tensor_count(given); i++) {
        int64_t word = 0;
        memcpy(&word, &given->orders[i], sizeof(axis_order));
        hash = hash_step(hash, word);
    }
    return hash;
}

uint64_t plait_tensors_own_order(const tensor_list *given)
{
    for (int i = 0; i < tensor_count(given); i++)
        given->orders[i] = vote_on_order(given, i).order;
    return hash_of_orders(given);
}

/* Ranks with empty or flat boxes cannot tell the order from their strides, so they follow others.
 */
plait_status plait_tensors_settle_order(const void *arguments, const group *participants,
                                        uint64_t *order)
{
    const tensor_list *const given = arguments;
    for (int done = 0; done < tensor_count(given); done += ORDERS_AT_ONCE) {
        const int count = (int)min64(ORDERS_AT_ONCE, tensor_count(given) - done);
        order_vote votes[ORDERS_AT_ONCE] = {{0}};
        order_vote spare[ORDERS_AT_ONCE];
        for (int i = 0; i < count; i++)
            votes[i] = vote_on_order(given, done + i);
        TRY(plait_group_merge(participants, keep_weightier, sizeof votes, votes, spare, NULL));
        for (int i = 0; i < count; i++)
            given->orders[done + i] = votes[i].order;
    }
    *order = hash_of_orders(given);
    return PLAIT_OK;
}
