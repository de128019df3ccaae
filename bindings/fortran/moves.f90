! Batches, plans and agreement: the calls that take lists or give texts.

subroutine plait_batch(moves, status)
    type(plait_move), intent(in), contiguous, target :: moves(:)
    integer, intent(out), optional :: status
    call conclude(status, c_batch(size(moves), address_of(moves)))
end subroutine

subroutine plait_plan_batch(moves, plan, status)
    type(plait_move), intent(in), contiguous, target :: moves(:)
    type(plait_plan), intent(inout), target :: plan
    integer, intent(out), optional :: status
    call conclude(status, c_plan_batch(size(moves), address_of(moves), c_loc(plan%address)))
end subroutine

subroutine plait_plan_bind_batch(plan, moves, status)
    type(plait_plan), intent(in) :: plan
    type(plait_move), intent(in), contiguous, target :: moves(:)
    integer, intent(out), optional :: status
    call conclude(status, c_plan_bind_batch(plan%address, size(moves), address_of(moves)))
end subroutine

function plait_plan_describe(plan) result(text)
    type(plait_plan), intent(in) :: plan
    character(:), allocatable :: text
    character, allocatable, target :: room(:)
    allocate (room(max(c_plan_describe(plan%address, c_null_ptr, 0_wide), 0) + 1))
    if (c_plan_describe(plan%address, c_loc(room), size(room, kind=wide)) < 0) room(1) = c_null_char
    text = plait_text(c_loc(room))
end function

subroutine plait_permute(along, indices, src, dst, status)
    integer, intent(in) :: along
    type(*), intent(in), target :: indices(..)
    type(plait_array), intent(in) :: src, dst
    integer, intent(out), optional :: status
    integer(wide), allocatable, target :: list(:)
    call read_list(indices, 1, list)
    call conclude(status, c_permute(along, &
        list_of('indices', list, merge(dst%dist%rows, dst%dist%cols, along == PLAIT_ALONG_ROWS)), src, dst))
end subroutine

! `names` has one name for each operand, and then one for each value. A `problem` on any rank fails
! the call on all.
subroutine plait_agree(routine, names, operands, written, values, problem, taking_part, status)
    character(*), intent(in) :: routine, names(:)
    type(plait_array), intent(in) :: operands(:)
    logical, intent(in), optional :: written(size(operands))
    real(c_double), intent(in), optional :: values(:)
    character(*), intent(in), optional :: problem
    logical, intent(out), optional :: taking_part
    integer, intent(out), optional :: status
    character(len(names) + 1), target :: c_names(size(names))
    character(:), allocatable, target :: c_routine, c_problem
    type(plait_operand), target :: c_operands(size(operands))
    type(plait_value), target :: c_values(size(names) - size(operands))
    logical(c_bool), target :: c_taking_part
    integer :: i, value_count
    value_count = 0
    if (present(values)) value_count = size(values)
    if (size(names) /= size(operands) + value_count) error stop 'plait_agree: each operand and value needs one name'
    do i = 1, size(names)
        c_names(i) = trim(names(i)) // c_null_char
    end do
    do i = 1, size(operands)
        c_operands(i) = plait_operand(c_loc(c_names(i)), operands(i))
        if (present(written)) c_operands(i)%written = written(i)
    end do
    do i = 1, value_count
        c_values(i) = plait_value(c_loc(c_names(size(operands) + i)), values(i))
    end do
    if (present(problem)) then
        c_problem = trim(problem) // c_null_char
        call binding_set_error(c_loc(c_problem))
    end if
    c_routine = trim(routine) // c_null_char
    c_taking_part = .false.
    call conclude(status, c_agree(c_loc(c_routine), size(operands), address_of(c_operands), value_count, &
        address_of(c_values), merge(PLAIT_ERR_ARGUMENT, PLAIT_OK, present(problem)), c_loc(c_taking_part)))
    if (present(taking_part)) taking_part = c_taking_part
end subroutine
