! Meshes and distributions: the calls that take lists.

subroutine plait_mesh_create_on(comm, rows, cols, ranks, mesh, order, status)
    type(*), intent(in), target :: comm(..)
    integer, intent(in) :: rows, cols
    integer, intent(in), contiguous, target :: ranks(:)
    type(plait_mesh), intent(inout), target :: mesh
    integer, intent(in), optional :: order
    integer, intent(out), optional :: status
    call conclude(status, c_mesh_create_on(binding_comm(handle_of(comm)), rows, cols, &
        int(whole_or(order, PLAIT_COL_MAJOR)), list_of('ranks', ranks, whole(rows) * cols), c_loc(mesh)))
end subroutine

subroutine plait_mesh_comm(mesh, scope, comm, status)
    type(plait_mesh), intent(in) :: mesh
    integer, intent(in) :: scope
    type(*), intent(inout), target :: comm(..)
    integer, intent(out), optional :: status
    call conclude(status, binding_mesh_comm(mesh%address, scope, handle_address(comm)))
end subroutine

subroutine plait_mesh_sub(parent, rows, cols, mesh, members, status)
    type(plait_mesh), intent(in) :: parent
    integer, intent(in) :: rows, cols
    type(plait_mesh), intent(inout), target :: mesh
    integer, intent(in), contiguous, target, optional :: members(:)
    integer, intent(out), optional :: status
    logical :: sound
    sound = .true.
    if (present(members)) sound = has_room('members', size(members, kind=wide), whole(rows) * cols)
    call conclude(status, c_mesh_sub(parent%address, merge(rows, -1, sound), cols, address_of(members), c_loc(mesh)))
end subroutine

! There are as many pools as the list has room for. They count from 1, and `mine` may be PLAIT_NONE.
subroutine plait_mesh_pools(parent, pools, mine, status)
    type(plait_mesh), intent(in) :: parent
    type(plait_mesh), intent(inout), contiguous, target :: pools(:)
    integer, intent(out), optional :: mine, status
    integer, target :: c_mine
    c_mine = PLAIT_NONE
    call conclude(status, c_mesh_pools(parent%address, size(pools), address_of(pools), c_loc(c_mine)))
    if (present(mine)) mine = merge(c_mine, c_mine + 1, c_mine == PLAIT_NONE)
end subroutine

subroutine plait_mesh_split(parent, colour, pools, status)
    type(plait_mesh), intent(in) :: parent
    integer, intent(in) :: colour
    type(plait_mesh), intent(inout), contiguous, target :: pools(:)
    integer, intent(out), optional :: status
    integer :: c_colour
    c_colour = merge(colour, max(colour, 0) - 1, colour == PLAIT_NONE)
    call conclude(status, c_mesh_split(parent%address, size(pools), c_colour, address_of(pools)))
end subroutine

! Piece i has the indices cuts(i) to cuts(i + 1) - 1, so the first cut is 1.
function plait_cut(mesh, over, cuts, owners) result(axis)
    type(plait_mesh), intent(in) :: mesh
    integer, intent(in) :: over
    type(*), intent(in), target :: cuts(..)
    integer, intent(in), contiguous, target, optional :: owners(:)
    type(plait_axis) :: axis
    integer(wide), allocatable, target :: list(:)
    call read_list(cuts, 1, list)
    if (present(owners)) then
        if (size(owners) /= size(list) - 1) error stop 'plait_cut: each piece needs one owner'
    end if
    axis = c_cut(mesh%address, over, size(list, kind=wide) - 1, address_of(list), address_of(owners))
end function

function plait_tiled(mesh, row_cuts, col_cuts, owners) result(dist)
    type(plait_mesh), intent(in) :: mesh
    type(*), intent(in), target :: row_cuts(..), col_cuts(..)
    integer, intent(in), contiguous, target :: owners(:, :)
    type(plait_dist) :: dist
    integer(wide), allocatable, target :: down(:), across(:)
    call read_list(row_cuts, 1, down)
    call read_list(col_cuts, 1, across)
    if (any(shape(owners) /= [size(down), size(across)] - 1)) error stop 'plait_tiled: each tile needs one owner'
    dist = c_tiled(mesh%address, size(owners, 1, wide), address_of(down), size(owners, 2, wide), &
        address_of(across), address_of(owners))
end function

function plait_locate(dist, row, col) result(location)
    type(plait_dist), intent(in) :: dist
    class(*), intent(in) :: row, col
    type(plait_location) :: location
    location = c_locate(dist, whole(row) - 1, whole(col) - 1)
    location%row = location%row + 1
    location%col = location%col + 1
end function

subroutine plait_dist_share(among, shared, known, status)
    type(plait_mesh), intent(in) :: among
    type(plait_dist), intent(inout), target :: shared
    type(plait_dist), intent(in), target, optional :: known
    integer, intent(out), optional :: status
    call conclude(status, c_dist_share(address_of(known), among%address, c_loc(shared)))
end subroutine

subroutine plait_relabel(src, dst, type, members, outcome, status)
    type(plait_dist), intent(in) :: src, dst
    integer, intent(in) :: type
    integer, allocatable, intent(out), target :: members(:)
    type(plait_relabelling), intent(inout), target, optional :: outcome
    integer, intent(out), optional :: status
    allocate (members(plait_mesh_size(dst%mesh)))
    call conclude(status, c_relabel(src, dst, type, address_of(members), address_of(outcome)))
end subroutine
