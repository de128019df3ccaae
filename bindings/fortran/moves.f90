! Permutations and agreement.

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
! the call on all. If they agree, they make the `moves` in the same messages.
subroutine plait_agree(routine, names, operands, written, values, problem, moves, status)
    character(*), intent(in) :: routine, names(:)
    type(plait_array), intent(in) :: operands(:)
    logical, intent(in), optional :: written(size(operands))
    real(c_double), intent(in), optional :: values(:)
    character(*), intent(in), optional :: problem
    type(plait_move), intent(in), contiguous, target, optional :: moves(:)
    integer, intent(out), optional :: status
    character(len(names) + 1), target :: c_names(size(names))
    character(:), allocatable, target :: c_routine, c_problem
    type(plait_operand), target :: c_operands(size(operands))
    type(plait_value), target :: c_values(size(names) - size(operands))
    integer :: i, value_count, verdict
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
    verdict = merge(PLAIT_ERR_ARGUMENT, PLAIT_OK, present(problem))
    if (present(moves)) then
        call conclude(status, c_agree_and_batch(c_loc(c_routine), size(operands), address_of(c_operands), value_count, &
            address_of(c_values), verdict, size(moves), address_of(moves)))
    else
        call conclude(status, c_agree(c_loc(c_routine), size(operands), address_of(c_operands), value_count, &
            address_of(c_values), verdict, c_null_ptr))
    end if
end subroutine
