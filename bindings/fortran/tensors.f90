! Boxes, tensors and ghost cells. Axis k is dimension k of an array, and counts from 1.

! A list with one entry for each axis, less `origin`. A single number holds for all.
function per_axis(given, axes, origin) result(list)
    type(*), intent(in), target :: given(..)
    integer, intent(in) :: axes, origin
    integer(wide) :: list(PLAIT_MOST_AXES)
    integer(wide), allocatable :: numbers(:)
    list = 0
    ! A faulty tensor has no axes, and is left for the library to refuse on all ranks.
    if (axes < 1 .or. axes > PLAIT_MOST_AXES) return
    call read_list(given, origin, numbers)
    if (rank(given) == 0) then
        list = numbers(1)
    else if (size(numbers) == axes) then
        list(:axes) = numbers
    else
        error stop 'plait: a list needs one entry for each axis'
    end if
end function

! ---- Boxes ----

subroutine plait_boxes_create(mesh, lengths, first, count, boxes, status)
    type(plait_mesh), intent(in) :: mesh
    type(*), intent(in), target :: lengths(:), first(:), count(:)
    type(plait_boxes), intent(inout), target :: boxes
    integer, intent(out), optional :: status
    integer(wide), allocatable, target :: c_lengths(:), c_first(:), c_count(:)
    call read_list(lengths, 0, c_lengths)
    call read_list(first, 1, c_first)
    call read_list(count, 0, c_count)
    call conclude(status, c_boxes_create(mesh%address, size(lengths), address_of(c_lengths), &
        list_of('first', c_first, size(lengths, kind=wide)), list_of('count', c_count, size(lengths, kind=wide)), &
        c_loc(boxes)))
end subroutine

subroutine plait_boxes_slabs(mesh, lengths, axis, boxes, status)
    type(plait_mesh), intent(in) :: mesh
    type(*), intent(in), target :: lengths(:)
    integer, intent(in) :: axis
    type(plait_boxes), intent(inout), target :: boxes
    integer, intent(out), optional :: status
    integer(wide), target :: list(PLAIT_MOST_AXES)
    list = per_axis(lengths, size(lengths), 0)
    call conclude(status, c_boxes_slabs(mesh%address, size(lengths), c_loc(list), axis - 1, c_loc(boxes)))
end subroutine

subroutine plait_boxes_pencils(mesh, lengths, row_axis, col_axis, boxes, status)
    type(plait_mesh), intent(in) :: mesh
    type(*), intent(in), target :: lengths(:)
    integer, intent(in) :: row_axis, col_axis
    type(plait_boxes), intent(inout), target :: boxes
    integer, intent(out), optional :: status
    integer(wide), target :: list(PLAIT_MOST_AXES)
    list = per_axis(lengths, size(lengths), 0)
    call conclude(status, &
        c_boxes_pencils(mesh%address, size(lengths), c_loc(list), row_axis - 1, col_axis - 1, c_loc(boxes)))
end subroutine

subroutine plait_boxes_bricks(mesh, lengths, boxes, parts, status)
    type(plait_mesh), intent(in) :: mesh
    type(*), intent(in), target :: lengths(:)
    type(plait_boxes), intent(inout), target :: boxes
    integer, intent(in), optional :: parts(:)
    integer, intent(out), optional :: status
    integer(wide), target :: list(PLAIT_MOST_AXES)
    integer, target :: c_parts(PLAIT_MOST_AXES)
    list = per_axis(lengths, size(lengths), 0)
    c_parts = 0
    if (present(parts)) c_parts = int(per_axis(parts, size(lengths), 0))
    call conclude(status, c_boxes_bricks(mesh%address, size(lengths), c_loc(list), c_loc(c_parts), c_loc(boxes)))
end subroutine

! The calling rank's box, or that of the rank with a number in the mesh.
subroutine plait_boxes_own(boxes, first, count, status)
    type(plait_boxes), intent(in) :: boxes
    type(*), intent(inout), target :: first(:), count(:)
    integer, intent(out), optional :: status
    integer(wide), target :: box(PLAIT_MOST_AXES, 2)
    call give_box(c_boxes_own(boxes%address, c_loc(box(1, 1)), c_loc(box(1, 2))), boxes, box, first, count, status)
end subroutine

subroutine plait_boxes_of(boxes, number, first, count, status)
    type(plait_boxes), intent(in) :: boxes
    integer, intent(in) :: number
    type(*), intent(inout), target :: first(:), count(:)
    integer, intent(out), optional :: status
    integer(wide), target :: box(PLAIT_MOST_AXES, 2)
    call give_box(c_boxes_of(boxes%address, number, c_loc(box(1, 1)), c_loc(box(1, 2))), boxes, box, first, count, status)
end subroutine

subroutine give_box(outcome, boxes, box, first, count, status)
    integer, intent(in) :: outcome
    type(plait_boxes), intent(in) :: boxes
    integer(wide), target :: box(PLAIT_MOST_AXES, 2)
    type(*), intent(inout), target :: first(:), count(:)
    integer, intent(out), optional :: status
    if (outcome == PLAIT_OK) then
        call put_indices(first, box(:plait_boxes_axes(boxes), 1))
        call put_indices(count, box(:plait_boxes_axes(boxes), 2) - 1)
    end if
    call conclude(status, outcome)
end subroutine

integer function plait_boxes_owner(boxes, index)
    type(plait_boxes), intent(in) :: boxes
    type(*), intent(in), target :: index(:)
    integer(wide), target :: list(PLAIT_MOST_AXES)
    list = per_axis(index, plait_boxes_axes(boxes), 1)
    plait_boxes_owner = c_boxes_owner(boxes%address, c_loc(list))
end function

! ---- Tensors ----

! `order` lists the axes from the slowest to the contiguous one. The default is Fortran's order.
subroutine plait_tensor_create(boxes, type, tensor, ghosts, order, status)
    type(plait_boxes), intent(in) :: boxes
    integer, intent(in) :: type
    type(plait_tensor), intent(inout), target :: tensor
    type(*), intent(in), target, optional :: ghosts(..)
    integer, intent(in), optional :: order(:)
    integer, intent(out), optional :: status
    integer(wide), target :: layers(PLAIT_MOST_AXES)
    integer, target :: c_order(PLAIT_MOST_AXES)
    integer :: k
    layers = 0
    if (present(ghosts)) layers = per_axis(ghosts, plait_boxes_axes(boxes), 0)
    c_order = [(plait_boxes_axes(boxes) - k, k=1, PLAIT_MOST_AXES)]
    if (present(order)) c_order = int(per_axis(order, plait_boxes_axes(boxes), 1))
    call conclude(status, c_tensor_create(boxes%address, type, c_loc(c_order), c_loc(layers), c_loc(tensor)))
end subroutine

! x is this rank's box, and the layers of `ghosts` on both sides of it.
function plait_tensor_wrap(boxes, x, ghosts) result(t) bind(C, name='plait_fortran_tensor_wrap')
    type(plait_boxes), intent(in) :: boxes
    type(*), intent(inout), target :: x(..)
    type(*), intent(in), target, optional :: ghosts(..)
    type(plait_tensor) :: t
    t = tensor_on(boxes, memory_of(x), ghosts, read_only=.false.)
end function

function plait_tensor_wrap_const(boxes, x, ghosts) result(t) bind(C, name='plait_fortran_tensor_wrap_const')
    type(plait_boxes), intent(in) :: boxes
    type(*), intent(in), target :: x(..)
    type(*), intent(in), target, optional :: ghosts(..)
    type(plait_tensor) :: t
    t = tensor_on(boxes, memory_of(x), ghosts, read_only=.true.)
end function

function tensor_on(boxes, memory, ghosts, read_only) result(t)
    type(plait_boxes), intent(in) :: boxes
    type(binding_memory), value, target :: memory
    type(*), intent(in), target, optional :: ghosts(..)
    logical, intent(in) :: read_only
    type(plait_tensor) :: t
    integer(wide), target :: layers(PLAIT_MOST_AXES)
    layers = 0
    if (present(ghosts)) layers = per_axis(ghosts, plait_boxes_axes(boxes), 0)
    memory%read_only = logical(read_only, c_bool)
    t = binding_wrap_tensor(boxes%address, c_loc(memory), c_loc(layers))
end function

! The part of plait_pointer that is the same for all types.
integer function tensor_share(t, ghosts, share) result(outcome)
    type(plait_tensor), intent(in) :: t
    type(*), intent(in), target, optional :: ghosts(..)
    type(binding_memory), intent(out), target :: share
    integer(wide), target :: layers(PLAIT_MOST_AXES)
    layers = 0
    if (present(ghosts)) layers = per_axis(ghosts, t%axes, 0)
    outcome = binding_tensor_share(t, c_loc(layers), c_loc(share))
end function

! The global index of the first entry in this rank's box.
pure function plait_tensor_first(t) result(first)
    type(plait_tensor), intent(in) :: t
    integer(wide) :: first(t%axes)
    first = t%first(:t%axes) + 1
end function

function plait_tensor_view(t, first, count) result(view)
    type(plait_tensor), intent(in) :: t
    type(*), intent(in), target :: first(:), count(:)
    type(plait_tensor) :: view
    integer(wide), target :: c_first(PLAIT_MOST_AXES), c_count(PLAIT_MOST_AXES)
    c_first = per_axis(first, t%axes, 1)
    c_count = per_axis(count, t%axes, 0)
    view = c_tensor_view(t, c_loc(c_first), c_loc(c_count))
end function

function plait_tensor_permuted(t, order) result(view)
    type(plait_tensor), intent(in) :: t
    integer, intent(in) :: order(:)
    type(plait_tensor) :: view
    integer, target :: c_order(PLAIT_MOST_AXES)
    c_order = int(per_axis(order, t%axes, 1))
    view = c_tensor_permuted(t, c_loc(c_order))
end function

type(c_ptr) function plait_tensor_at(t, index)
    type(plait_tensor), intent(in) :: t
    type(*), intent(in), target :: index(:)
    integer(wide), target :: list(PLAIT_MOST_AXES)
    list = per_axis(index, t%axes, 1)
    plait_tensor_at = c_tensor_at(t, c_loc(list))
end function

! ---- Ghost cells ----

subroutine plan_fields(fields, widths, plan, periodic, corners, reverse, status)
    type(plait_tensor), intent(in), contiguous, target :: fields(:)
    type(*), intent(in), target :: widths(..)
    type(plait_plan), intent(inout), target :: plan
    logical, intent(in), optional :: periodic(:), corners
    logical, intent(in) :: reverse
    integer, intent(out), optional :: status
    integer(wide), target :: layers(PLAIT_MOST_AXES)
    logical(c_bool), target :: flags(PLAIT_MOST_AXES), c_corners
    integer :: axes
    axes = maxval([0, fields%axes])
    layers = per_axis(widths, axes, 0)
    flags = .false.
    if (present(periodic)) flags = logical(per_axis(merge(1, 0, periodic), axes, 0) == 1, c_bool)
    c_corners = .false.
    if (present(corners)) c_corners = logical(corners, c_bool)
    if (reverse) then
        call conclude(status, &
            c_plan_ghosts_reverse(size(fields), address_of(fields), c_loc(layers), c_loc(flags), c_corners, c_loc(plan%address)))
    else
        call conclude(status, &
            c_plan_ghosts_batch(size(fields), address_of(fields), c_loc(layers), c_loc(flags), c_corners, c_loc(plan%address)))
    end if
end subroutine

subroutine plait_plan_ghosts(field, widths, plan, periodic, corners, status)
    type(plait_tensor), intent(in) :: field
    type(*), intent(in), target :: widths(..)
    type(plait_plan), intent(inout) :: plan
    logical, intent(in), optional :: periodic(:), corners
    integer, intent(out), optional :: status
    call plan_fields([field], widths, plan, periodic, corners, .false., status)
end subroutine

subroutine plait_plan_ghosts_batch(fields, widths, plan, periodic, corners, status)
    type(plait_tensor), intent(in) :: fields(:)
    type(*), intent(in), target :: widths(..)
    type(plait_plan), intent(inout) :: plan
    logical, intent(in), optional :: periodic(:), corners
    integer, intent(out), optional :: status
    call plan_fields(fields, widths, plan, periodic, corners, .false., status)
end subroutine

subroutine plait_plan_ghosts_reverse(fields, widths, plan, periodic, corners, status)
    type(plait_tensor), intent(in) :: fields(:)
    type(*), intent(in), target :: widths(..)
    type(plait_plan), intent(inout) :: plan
    logical, intent(in), optional :: periodic(:), corners
    integer, intent(out), optional :: status
    call plan_fields(fields, widths, plan, periodic, corners, .true., status)
end subroutine
