/* Why a value cannot be used: it was made from a bad argument, or what it points to is gone. */
#include "dist/array.h"

static const char no_memory[] = "there is no memory left for the layout's lists";

plait_fault plait_no_memory_fault(void)
{
    return (plait_fault){no_memory, 0, 0};
}

plait_fault plait_freed_list_fault(void)
{
    return (plait_fault){"its list of cuts or tiles has been freed", 0, 0};
}

plait_status plait_fault_report(plait_fault fault)
{
    if (!fault.format)
        return PLAIT_OK;
    return plait_fail(fault.format == no_memory ? PLAIT_ERR_MEMORY : PLAIT_ERR_ARGUMENT,
                      fault.format, (long long)fault.value, (long long)fault.limit);
}

plait_fault plait_dist_fault(const plait_dist *dist)
{
    if (dist->fault_.format || dist_is_sound(dist))
        return dist->fault_;
    if (!dist->mesh)
        return mesh_fault(NULL);
    return dist_mesh(dist) ? plait_freed_list_fault()
                           : (plait_fault){"its mesh has been freed", 0, 0};
}

plait_status plait_dist_check(plait_dist dist)
{
    return plait_fault_report(plait_dist_fault(&dist));
}

plait_status plait_array_check(plait_array a)
{
    if (!storage_is_alive(&a))
        return plait_fail(PLAIT_ERR_ARGUMENT, "it has been freed");
    return plait_dist_check(a.dist);
}

plait_status plait_operand_check(const char *name, const plait_array *a, bool written)
{
    if (!array_is_sound(a))
        return plait_blame(plait_array_check(*a), name);
    if (written && a->read_only_)
        return plait_fail(PLAIT_ERR_ARGUMENT, "%s wraps const memory, but would be written", name);
    if (written && a->conjugated_)
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "%s is a conjugated view, which can be read but not written", name);
    return PLAIT_OK;
}
