/* Why a tensor cannot be used. */
#include "tensor/tensor.h"

plait_fault plait_tensor_fault(const plait_tensor *t)
{
    if (t->fault_.format)
        return t->fault_;
    if (!t->boxes_)
        return (plait_fault){"it has not been made by any of plait's calls", 0, 0};
    if (t->storage_ && serial_of(&t->storage_->life) != t->storage_serial_)
        return (plait_fault){"its storage has been freed", 0, 0};
    if (serial_of(&t->boxes_->life) != t->boxes_serial_)
        return (plait_fault){"its boxes have been freed", 0, 0};
    return (plait_fault){0};
}

plait_status plait_tensor_check(plait_tensor t)
{
    return plait_fault_report(plait_tensor_fault(&t));
}

plait_status plait_tensor_operand_check(const char *name, const plait_tensor *t, bool written)
{
    TRY(plait_blame(plait_fault_report(plait_tensor_fault(t)), name));
    if (written && t->read_only_)
        return plait_fail(PLAIT_ERR_ARGUMENT, "%s wraps const memory, but would be written", name);
    return PLAIT_OK;
}

plait_tensor plait_faulty_tensor(const plait_tensor *t, plait_fault fault)
{
    return (plait_tensor){
        .mesh = tensor_mesh(t), .type = t->type, .mesh_serial_ = t->mesh_serial_, .fault_ = fault};
}
