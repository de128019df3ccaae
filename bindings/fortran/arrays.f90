! Arrays, their contents, their assembly, and ScaLAPACK's descriptors.

! The plait_type of a variable. Derived types, logicals and characters are opaque.
integer function plait_type_of(x)
    type(*), intent(in), target :: x(..)
    type(binding_memory) :: memory
    memory = memory_of(x)
    plait_type_of = memory%type
end function

! An array as an entry of the list for plait_wrap_tiles. One with unfit strides has no data.
function plait_tile_of(x) result(tile) bind(C, name='plait_fortran_tile_of')
    type(*), intent(inout), target :: x(:, :)
    type(plait_tile), target :: tile
    type(binding_memory), target :: memory
    type(plait_fault) :: fault
    memory = memory_of(x)
    fault = binding_as_tile(c_loc(memory), memory%extents(1), memory%extents(2), c_loc(tile))
    if (c_associated(fault%format)) tile%data = c_null_ptr
end function

function plait_wrap_tiles(dist, type, tiles) result(a)
    type(plait_dist), intent(in) :: dist
    integer, intent(in) :: type
    type(plait_tile), intent(inout), target :: tiles(:, :)
    type(plait_array) :: a
    a = c_wrap_tiles(dist, type, merge(address_of(tiles), c_null_ptr, is_contiguous(tiles)))
end function

function plait_partition(a, k, width) result(blocks)
    type(plait_array), intent(in) :: a
    class(*), intent(in) :: k, width
    type(plait_blocks) :: blocks
    blocks = c_partition(a, whole(k) - 1, whole(width))
end function

subroutine plait_array_share(among, shared, known, status)
    type(plait_mesh), intent(in) :: among
    type(plait_array), intent(inout), target :: shared
    type(plait_array), intent(in), target, optional :: known
    integer, intent(out), optional :: status
    call conclude(status, c_array_share(address_of(known), among%address, c_loc(shared)))
end subroutine

! The part of plait_allocate that is the same for all types.
integer function allocate_memory(mesh, type, extents, memory) result(outcome)
    type(plait_mesh), intent(in) :: mesh
    integer, intent(in) :: type
    type(*), intent(in), target :: extents(..)
    type(binding_memory), intent(out), target :: memory
    integer(wide), allocatable, target :: list(:)
    call read_list(extents, 0, list)
    outcome = binding_allocate(mesh%address, type, size(list), address_of(list), c_loc(memory))
end function

subroutine plait_deallocate(x)
    type(*), intent(inout), target :: x(..)
    call c_deallocate(address_of(x))
end subroutine

! ---- Contents ----

subroutine plait_fill_with(a, set, status)
    type(plait_array), intent(in) :: a
    procedure(plait_setter) :: set
    integer, intent(out), optional :: status
    type(setter_holder), target :: holder
    type(c_funptr) :: setter
    holder%set => set
    setter = c_funloc(call_setter)
    call conclude(status, c_fill_with(a, transfer(setter, c_null_ptr), c_loc(holder)))
end subroutine

subroutine call_setter(row, col, entry, user) bind(C, name='plait_fortran_call_setter')
    integer(c_int64_t), value :: row, col
    type(c_ptr), value :: entry, user
    type(setter_holder), pointer :: holder
    call c_f_pointer(user, holder)
    call holder%set(row + 1, col + 1, entry)
end subroutine

subroutine plait_print(a, unit, status)
    type(plait_array), intent(in) :: a
    integer, intent(in), optional :: unit
    integer, intent(out), optional :: status
    type(c_ptr), target :: address
    character(:), allocatable :: text
    integer(wide) :: first, length
    call conclude(status, binding_print(a, c_loc(address)))
    text = plait_text(address)
    call binding_free(address)
    first = 1
    do while (first <= len(text, wide))
        length = index(text(first:), new_line(text), kind=wide)
        if (length == 0) exit
        write (int(whole_or(unit, output_unit)), '(a)') text(first:first + length - 2)
        first = first + length
    end do
end subroutine

subroutine plait_find_largest(a, largest, status)
    type(plait_array), intent(in) :: a
    type(plait_entry), intent(out), target :: largest
    integer, intent(out), optional :: status
    call conclude(status, c_find_largest(a, c_loc(largest)))
    largest%row = largest%row + 1
    largest%col = largest%col + 1
end subroutine

! ---- Assembly ----

subroutine plait_assembly_open(a, assembly, status)
    type(plait_array), intent(in) :: a
    type(plait_assembly), intent(out), target :: assembly
    integer, intent(out), optional :: status
    assembly%element = a%type
    call conclude(status, c_assembly_open(a, c_loc(assembly%address)))
end subroutine

subroutine plait_assembly_open_with(a, guests, assembly, status)
    type(plait_array), intent(in) :: a
    type(plait_mesh), intent(in) :: guests
    type(plait_assembly), intent(out), target :: assembly
    integer, intent(out), optional :: status
    assembly%element = a%type
    call conclude(status, c_assembly_open_with(a, guests%address, c_loc(assembly%address)))
end subroutine

! A list of rows or columns, or a single number, which is the first of as many as the block has.
function indices_of(given, block, axis, list) result(indices)
    type(*), intent(in), target :: given(..)
    type(binding_memory), intent(in) :: block
    integer, intent(in) :: axis
    integer(wide), allocatable, intent(out), target :: list(:)
    type(plait_indices) :: indices
    call read_list(given, 1, list)
    where (list == PLAIT_SKIP - 1_wide) list = binding_skip()
    if (rank(given) == 0) then
        indices = plait_indices(first=list(1), count=merge(block%extents(axis), 1_wide, axis <= block%axes))
    else
        indices = plait_indices(count=size(list), list=address_of(list), listed=.true._c_bool)
    end if
end function

subroutine put_block(assembly, op, rows, cols, block, alpha, status)
    type(plait_assembly), intent(in) :: assembly
    type(*), intent(in), target :: rows(..), cols(..), block(..)
    type(*), intent(in), target, optional :: alpha(..)
    integer, intent(out), optional :: status
    integer, intent(in) :: op
    type(binding_memory), target :: memory
    integer(wide), allocatable, target :: down(:), across(:)
    memory = memory_of(block)
    call conclude(status, binding_assembly_put(assembly%address, op, assembly%element, &
        indices_of(rows, memory, 1, down), indices_of(cols, memory, 2, across), number_in(alpha, 1), c_loc(memory)))
end subroutine

subroutine plait_assembly_add(assembly, rows, cols, block, alpha, status)
    type(plait_assembly), intent(in) :: assembly
    type(*), intent(in), target :: rows(..), cols(..), block(..)
    type(*), intent(in), target, optional :: alpha(..)
    integer, intent(out), optional :: status
    call put_block(assembly, PLAIT_SUM, rows, cols, block, alpha, status)
end subroutine

subroutine plait_assembly_set(assembly, rows, cols, block, alpha, status)
    type(plait_assembly), intent(in) :: assembly
    type(*), intent(in), target :: rows(..), cols(..), block(..)
    type(*), intent(in), target, optional :: alpha(..)
    integer, intent(out), optional :: status
    call put_block(assembly, PLAIT_REPLACE, rows, cols, block, alpha, status)
end subroutine

subroutine plait_assembly_get(assembly, rows, cols, block, alpha, beta, status) bind(C, name='plait_fortran_assembly_get')
    type(plait_assembly), intent(in) :: assembly
    type(*), intent(in), target :: rows(..), cols(..)
    type(*), intent(inout), target :: block(..)
    type(*), intent(in), target, optional :: alpha(..), beta(..)
    integer(c_int), intent(out), optional :: status
    type(binding_memory), target :: memory
    integer(wide), allocatable, target :: down(:), across(:)
    memory = memory_of(block)
    call conclude(status, binding_assembly_get(assembly%address, assembly%element, &
        indices_of(rows, memory, 1, down), indices_of(cols, memory, 2, across), &
        number_in(alpha, 1), number_in(beta, 0), c_loc(memory)))
end subroutine

! ---- ScaLAPACK ----

subroutine plait_from_scalapack(comm, descriptor, x, array, status) bind(C, name='plait_fortran_from_scalapack')
    type(*), intent(in), target :: comm(..)
    integer(c_int), intent(in) :: descriptor(:)
    type(*), intent(inout), target :: x(..)
    type(plait_array), intent(inout) :: array
    integer(c_int), intent(out), optional :: status
    call conclude(status, &
        fortran_from_scalapack(binding_comm(handle_of(comm)), descriptor, size(descriptor), memory_of(x), array))
end subroutine

subroutine plait_to_scalapack(array, context, descriptor, status)
    type(plait_array), intent(in) :: array
    integer, intent(in) :: context
    integer, intent(inout) :: descriptor(:)
    integer, intent(out), optional :: status
    call conclude(status, fortran_to_scalapack(array, context, descriptor, size(descriptor)))
end subroutine

subroutine plait_blacs_grid(mesh, context, status)
    type(plait_mesh), intent(in) :: mesh
    integer, intent(out) :: context
    integer, intent(out), optional :: status
    call conclude(status, fortran_blacs_grid(mesh%address, context))
end subroutine
