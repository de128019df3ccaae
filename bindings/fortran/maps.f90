! Index maps and exchanges. Slots count from 1; offsets count from 0, as MPI's displacements do.

! The list for C, and its length, which is one that C refuses if ranks is too short.
subroutine read_addresses(ranks, indices, addresses, count)
    integer, intent(in) :: ranks(:)
    type(*), intent(in), target :: indices(..)
    type(plait_address), allocatable, intent(out) :: addresses(:)
    integer(wide), intent(out) :: count
    integer(wide), allocatable :: list(:)
    call read_list(indices, 1, list)
    count = size(list, kind=wide)
    allocate (addresses(count))
    addresses%index = list
    if (has_room('ranks', size(ranks, kind=wide), count)) then
        addresses%rank = ranks(:count)
    else
        count = -1
    end if
end subroutine

subroutine plait_map_create(comm, owned, ranks, indices, map, status)
    type(*), intent(in), target :: comm(..), indices(..)
    class(*), intent(in) :: owned
    integer, intent(in) :: ranks(:)
    type(plait_map), intent(inout), target :: map
    integer, intent(out), optional :: status
    type(plait_address), allocatable, target :: from(:)
    integer(wide) :: count
    call read_addresses(ranks, indices, from, count)
    call conclude(status, c_map_create(binding_comm(handle_of(comm)), whole(owned), count, address_of(from), c_loc(map)))
end subroutine

subroutine plait_map_create_to(comm, ranks, indices, map, length, status)
    type(*), intent(in), target :: comm(..), indices(..)
    integer, intent(in) :: ranks(:)
    type(plait_map), intent(inout), target :: map
    class(*), intent(in), optional :: length
    integer, intent(out), optional :: status
    type(plait_address), allocatable, target :: to(:)
    integer(wide) :: count
    call read_addresses(ranks, indices, to, count)
    call conclude(status, c_map_create_to(binding_comm(handle_of(comm)), count, address_of(to), &
        whole_or(length, PLAIT_FIND_LENGTH), c_loc(map)))
end subroutine

subroutine plait_map_create_to_ranks(comm, ranks, map, status)
    type(*), intent(in), target :: comm(..)
    integer, intent(in), contiguous, target :: ranks(:)
    type(plait_map), intent(inout), target :: map
    integer, intent(out), optional :: status
    call conclude(status, &
        c_map_create_to_ranks(binding_comm(handle_of(comm)), size(ranks, kind=wide), address_of(ranks), c_loc(map)))
end subroutine

subroutine plait_map_create_global(dist, rows, cols, map, status)
    type(plait_dist), intent(in) :: dist
    type(*), intent(in), target :: rows(..)
    type(*), intent(in), target, optional :: cols(..)
    type(plait_map), intent(inout), target :: map
    integer, intent(out), optional :: status
    integer(wide), allocatable, target :: down(:), across(:)
    integer(wide) :: count
    type(c_ptr) :: c_cols
    call read_list(rows, 1, down)
    count = size(down, kind=wide)
    c_cols = c_null_ptr
    if (present(cols)) then
        call read_list(cols, 1, across)
        c_cols = address_of(across)
        if (.not. has_room('cols', size(across, kind=wide), count)) count = -1
    end if
    call conclude(status, c_map_create_global(dist, count, address_of(down), c_cols, c_loc(map)))
end subroutine

subroutine plait_map_create_from_labels(comm, owned_labels, wanted_labels, map, status)
    type(*), intent(in), target :: comm(..), owned_labels(..), wanted_labels(..)
    type(plait_map), intent(inout), target :: map
    integer, intent(out), optional :: status
    integer(wide), allocatable, target :: owned(:), wanted(:)
    call read_list(owned_labels, 0, owned)
    call read_list(wanted_labels, 0, wanted)
    call conclude(status, c_map_create_from_labels(binding_comm(handle_of(comm)), size(owned, kind=wide), &
        address_of(owned), size(wanted, kind=wide), address_of(wanted), c_loc(map)))
end subroutine

subroutine plait_map_embed(map, length, positions, embedded, status)
    type(plait_map), intent(in) :: map
    class(*), intent(in) :: length
    type(*), intent(in), target :: positions(..)
    type(plait_map), intent(inout), target :: embedded
    integer, intent(out), optional :: status
    integer(wide), allocatable, target :: list(:)
    call read_list(positions, 1, list)
    call conclude(status, &
        c_map_embed(map%address, whole(length), list_of('positions', list, plait_map_count(map)), c_loc(embedded)))
end subroutine

subroutine plait_map_factor(map, places, fetch, status)
    type(plait_map), intent(in) :: map
    type(*), intent(inout), target :: places(..)
    type(plait_map), intent(inout), target :: fetch
    integer, intent(out), optional :: status
    integer(wide), allocatable, target :: list(:)
    integer :: outcome
    allocate (list(min(size(places, kind=wide), plait_map_count(map))))
    outcome = c_map_factor(map%address, list_of('places', list, plait_map_count(map)), c_loc(fetch))
    if (outcome == PLAIT_OK) call put_indices(places, list)
    call conclude(status, outcome)
end subroutine

subroutine plait_map_addresses(map, ranks, indices, status)
    type(plait_map), intent(in) :: map
    integer, intent(inout) :: ranks(:)
    type(*), intent(inout), target :: indices(..)
    integer, intent(out), optional :: status
    type(plait_address), allocatable, target :: from(:)
    integer :: outcome
    allocate (from(min(size(ranks, kind=wide), size(indices, kind=wide), plait_map_count(map))))
    outcome = c_map_addresses(map%address, list_of('ranks or indices', from, plait_map_count(map)))
    if (outcome == PLAIT_OK) then
        ranks(:size(from, kind=wide)) = from%rank
        call put_indices(indices, [from%index])
    end if
    call conclude(status, outcome)
end subroutine

! ---- Moving data. The last axis of v and w counts the slots, unless `width` is given. ----

! A gather or a scatter. With a plan, it is only planned.
subroutine move_slots(map, scatters, op, source, target, width, plan, status)
    type(plait_map), intent(in) :: map
    logical, intent(in) :: scatters
    integer, intent(in), optional :: op
    type(binding_memory), intent(in), target :: source, target
    type(*), intent(in), target, optional :: width(..)
    type(plait_plan), intent(inout), target, optional :: plan
    integer, intent(out), optional :: status
    type(c_ptr) :: address, needs
    integer(wide) :: c_width
    integer :: c_op
    c_op = int(whole_or(op, PLAIT_REPLACE))
    c_width = int(real(number_in(width, 0)), wide)
    address = c_null_ptr
    needs = c_null_ptr
    if (present(plan)) address = c_loc(plan%address)
    if (present(plan)) needs = c_loc(plan%needs)
    if (scatters) then
        call conclude(status, binding_scatter(map%address, c_op, c_loc(source), c_loc(target), c_width, address, needs))
    else
        call conclude(status, binding_gather(map%address, c_op, c_loc(source), c_loc(target), c_width, address, needs))
    end if
end subroutine

subroutine plait_map_gather(map, v, w, width, op, status)
    type(plait_map), intent(in) :: map
    integer, intent(in), optional :: op
    type(*), intent(in), target :: v(..)
    type(*), intent(inout), target :: w(..)
    type(*), intent(in), target, optional :: width(..)
    integer, intent(out), optional :: status
    call move_slots(map, .false., op, memory_of(v), memory_of(w), width, status=status)
end subroutine

subroutine plait_map_scatter(map, op, w, v, width, status)
    type(plait_map), intent(in) :: map
    integer, intent(in) :: op
    type(*), intent(in), target :: w(..)
    type(*), intent(inout), target :: v(..)
    type(*), intent(in), target, optional :: width(..)
    integer, intent(out), optional :: status
    call move_slots(map, .true., op, memory_of(w), memory_of(v), width, status=status)
end subroutine

subroutine plait_plan_gather(map, v, w, plan, width, op, status) bind(C, name='plait_fortran_plan_gather')
    type(plait_map), intent(in) :: map
    integer(c_int), intent(in), optional :: op
    type(*), target :: v(..), w(..)
    type(plait_plan), intent(inout) :: plan
    type(*), intent(in), target, optional :: width(..)
    integer(c_int), intent(out), optional :: status
    call move_slots(map, .false., op, memory_of(v), memory_of(w), width, plan, status)
end subroutine

subroutine plait_plan_scatter(map, op, w, v, plan, width, status) bind(C, name='plait_fortran_plan_scatter')
    type(plait_map), intent(in) :: map
    integer(c_int), intent(in) :: op
    type(*), target :: w(..), v(..)
    type(plait_plan), intent(inout) :: plan
    type(*), intent(in), target, optional :: width(..)
    integer(c_int), intent(out), optional :: status
    call move_slots(map, .true., op, memory_of(w), memory_of(v), width, plan, status)
end subroutine

subroutine plait_plan_bind_map(plan, source, target, status) bind(C, name='plait_fortran_plan_bind_map')
    type(plait_plan), intent(in) :: plan
    type(*), target :: source(..), target(..)
    integer(c_int), intent(out), optional :: status
    type(binding_memory), target :: sides(2)
    sides = [memory_of(source), memory_of(target)]
    call conclude(status, binding_bind_map(plan%address, plan%needs, c_loc(sides(1)), c_loc(sides(2))))
end subroutine

! ---- Exchanges ----

! A contiguous array as a message for a rank. Any other makes one that plait_exchange refuses.
function plait_message_to(rank, x) result(message) bind(C, name='plait_fortran_message_to')
    integer(c_int), intent(in) :: rank
    type(*), intent(inout), target :: x(..)
    type(plait_message) :: message
    type(binding_memory), target :: memory
    memory = memory_of(x)
    message = plait_message(rank, binding_size(c_loc(memory)) * c_type_size(memory%type))
    if (binding_is_contiguous(c_loc(memory))) message%data = memory%data
end function

function plait_messages(mail) result(messages)
    type(plait_mail), intent(in) :: mail
    type(plait_message) :: messages(mail%count)
    type(plait_message), pointer :: arrived(:)
    if (mail%count == 0) return
    call c_f_pointer(mail%messages, arrived, [mail%count])
    messages = arrived
end function

! One side of an all-to-all, which points into `counts` and `offsets`.
subroutine read_parts(x, given_counts, given_offsets, parts, counts, offsets)
    type(*), target :: x(..), given_counts(..)
    type(*), target, optional :: given_offsets(..)
    type(binding_parts), intent(out) :: parts
    integer(wide), allocatable, intent(out), target :: counts(:), offsets(:)
    call read_list(given_counts, 0, counts)
    parts = binding_parts(memory_of(x), address_of(counts), counts_length=size(counts))
    if (.not. present(given_offsets)) return
    call read_list(given_offsets, 0, offsets)
    parts%offsets = address_of(offsets)
    parts%offsets_length = size(offsets)
end subroutine

! With `arrived` for the counts that came, the receive counts are only limits.
subroutine plait_alltoall(comm, send, send_counts, receive, receive_counts, send_offsets, receive_offsets, arrived, status)
    type(*), intent(in), target :: comm(..), send(..), send_counts(..), receive_counts(..)
    type(*), intent(inout), target :: receive(..)
    type(*), intent(in), target, optional :: send_offsets(..), receive_offsets(..)
    integer(c_int64_t), allocatable, intent(out), target, optional :: arrived(:)
    integer, intent(out), optional :: status
    type(c_ptr) :: c_arrived
    type(binding_parts), target :: sent, received
    integer(wide), allocatable, target :: counts_out(:), offsets_out(:), counts_in(:), offsets_in(:)
    call read_parts(send, send_counts, send_offsets, sent, counts_out, offsets_out)
    call read_parts(receive, receive_counts, receive_offsets, received, counts_in, offsets_in)
    c_arrived = c_null_ptr
    if (present(arrived)) allocate (arrived(size(counts_in)), source=0_wide)
    if (present(arrived)) c_arrived = address_of(arrived)
    call conclude(status, binding_alltoall(binding_comm(handle_of(comm)), c_loc(sent), c_loc(received), c_arrived))
end subroutine

! `received` has sum(receive_counts) elements. Give it to c_f_pointer, and in the end to plait_free.
subroutine plait_alltoall_allocate(comm, send, send_counts, received, receive_counts, send_offsets, status)
    type(*), intent(in), target :: comm(..), send(..), send_counts(..)
    type(c_ptr), intent(out), target :: received
    integer(c_int64_t), allocatable, intent(out), target :: receive_counts(:)
    type(*), intent(in), target, optional :: send_offsets(..)
    integer, intent(out), optional :: status
    type(binding_parts), target :: sent
    integer(wide), allocatable, target :: counts(:), offsets(:)
    call read_parts(send, send_counts, send_offsets, sent, counts, offsets)
    allocate (receive_counts(size(counts)), source=0_wide)
    call conclude(status, binding_alltoall_allocate(binding_comm(handle_of(comm)), c_loc(sent), c_loc(received), &
        address_of(receive_counts), c_null_ptr))
end subroutine

subroutine plait_free(received)
    type(c_ptr), intent(inout) :: received
    call binding_free(received)
    received = c_null_ptr
end subroutine
