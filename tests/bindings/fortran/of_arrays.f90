! Meshes, layouts, arrays and files.
module of_arrays
    use findings
    implicit none
    character(4096) :: folder
contains
    subroutine meshes()
        type(plait_mesh) :: part, pools(2)
        type(plait_position) :: here
        type(plait_options) :: options
        type(MPI_Comm) :: line
        integer :: mine, status
        call plait_mesh_create_on(MPI_COMM_WORLD, 2, 2, [3, 2, 1, 0], part, order=PLAIT_ROW_MAJOR)
        here = plait_mesh_position(part)
        call expect(here%row == (3 - me) / 2 .and. here%col == mod(3 - me, 2), 'position')
        call plait_mesh_comm(part, PLAIT_MY_ROW, line)
        call MPI_Comm_rank(line, mine)
        call expect(mine == here%col, 'communicator')
        call MPI_Comm_free(line)
        call plait_mesh_free(part)
        call plait_mesh_free(part)

        call plait_mesh_pools(mesh, pools, mine)
        call expect(mine == me / 2 + 1 .and. plait_mesh_rank(pools(mine)) == mod(me, 2), 'pools')
        call plait_mesh_free(pools(1))
        call plait_mesh_free(pools(2))
        call plait_mesh_split(mesh, merge(2, PLAIT_NONE, me > 0), pools)
        call expect(plait_mesh_size(pools(1)) == 0 .and. plait_mesh_size(pools(2)) == 3, 'split')
        call plait_mesh_free(pools(2))
        call plait_mesh_sub(mesh, 1, 2, part, members=[(3 - mine, mine=1, merge(1, 2, me == 1))], status=status)
        call expect_refusal(status, 'members has 1 entries, but needs 2')

        options = plait_get_options(mesh)
        options%scratch_limit = 2**20
        call plait_set_options(mesh, options)
        options = plait_get_options(mesh)
        call expect(options%scratch_limit == 2**20 .and. .not. options%exchange_only, 'options')
    end subroutine

    subroutine indices_count_from_one()
        type(plait_dist) :: dist, shared
        type(plait_array) :: a
        type(plait_location) :: place
        type(plait_entry) :: largest
        type(plait_blocks) :: blocks
        real(8) :: whole(7, 5)
        real(8), pointer :: entry
        integer, allocatable :: members(:)
        dist = plait_block_cyclic(mesh, 7, 5_8, 2, 2, first_row=1)
        call expect(dist%rows == 7 .and. plait_dist_describe(dist) == '7x5 cyclic 2 from 1,0 on 2x2', 'notation')
        call expect(plait_global_row(dist, 1) == merge(3, 1, mod(me, 2) == 0), 'global row')
        call expect(plait_local_col(dist, 5) == merge(3, 0, me < 2) .and. plait_global_col(dist, 0) == 0, 'columns')
        place = plait_locate(dist, 7, 3)
        call expect(all([place%owner%row, place%owner%col] == [0, 1]) .and. all([place%row, place%col] == [3, 1]), 'locate')
        call plait_relabel(dist, plait_block_cyclic(mesh, 7, 5, 2, 2), PLAIT_DOUBLE, members)
        call expect(all(members == [1, 0, 3, 2]), 'relabel')
        if (me == 2) call plait_dist_share(mesh, shared, dist)
        if (me /= 2) call plait_dist_share(mesh, shared)
        call expect(plait_dist_same(shared, dist), 'share')
        call plait_mesh_free(shared%mesh)

        dist = plait_layout(mesh, plait_cut(mesh, PLAIT_OVER_ROWS, [1, 3, 8], [1, 0]), plait_whole(5))
        call expect(plait_local_rows(dist) == merge(5, 2, mod(me, 2) == 0), 'cuts')

        whole = numbered(7, 5)
        a = spread_out(whole)
        call expect_entries(plait_view(a, 2, 3, 4, 2), whole(2:5, 3:4), 'view')
        call expect_entries(plait_cols(plait_rows(a, 7, 1), 1, 2), whole(7:, :2), 'rows and columns')
        call expect_entries(plait_diagonal(a, -4), reshape([501d0, 602d0, 703d0], [3, 1]), 'diagonal')
        blocks = plait_partition(a, 2, 2)
        call expect_entries(blocks%a21, whole(4:, 2:3), 'partition')
        call plait_find_largest(a, largest)
        call expect(largest%row == 7 .and. largest%col == 5, 'largest')
        call expect(c_associated(plait_at(a, 1, 2)) .eqv. me == 0, 'holder')
        if (me == 0) call c_f_pointer(plait_at(a, 1, 2), entry)
        if (me == 0) call expect(nint(entry) == 102, 'entry')
        call plait_fill(a, 0)
        call plait_fill_with(a, set_numbered)
        call expect_entries(a, whole, 'fill_with')
        call plait_array_free(a)
    end subroutine

    subroutine set_numbered(row, col, entry)
        integer(c_int64_t), intent(in) :: row, col
        type(c_ptr), intent(in) :: entry
        real(8), pointer :: x
        call c_f_pointer(entry, x)
        x = real(100 * row + col, 8)
    end subroutine

    subroutine wraps_are_in_place()
        type :: particle
            real(8) :: mass
            integer :: number
        end type
        type(plait_dist) :: dist
        type(plait_array) :: a
        real(4), target :: padded(7, 4)
        complex(8), target :: row(3, 8)
        integer(8), target :: counts(8)
        type(particle), target :: mine(2), all_of_them(8)
        integer :: i, status
        dist = plait_block_cyclic(mesh, 8, 8, 2, 2)
        a = spread_out(numbered(8, 8))
        padded = -1
        call plait_copy(a, plait_wrap(dist, padded(2:5, :)))
        call expect(all(padded([1, 6, 7], :) < 0), 'padding')
        call expect(nint(padded(2, 4)) == 100 * plait_global_row(dist, 1) + plait_global_col(dist, 4), 'section')
        row = 0
        call plait_add((0, 1), plait_cols(a, 3, 1), 0, plait_wrap(everywhere(8, 1), row(2, :)))
        call expect(all(nint(aimag(row(2, :))) == [(100 * i + 3, i=1, 8)]) .and. all(abs(row(1, :)) < 1), 'stride')
        counts = me
        call plait_reduce(plait_wrap(everywhere(1, 8), counts), PLAIT_SUM, plait_wrap(everywhere(1, 8), counts))
        call expect(all(counts == 6), 'integers')

        mine = [(particle(0.5d0, 2 * me + i), i=1, 2)]
        call plait_copy(plait_wrap(plait_multivector(plait_template(mesh, 2), 8, 1), mine), &
            plait_wrap(everywhere(8, 1), all_of_them))
        call expect(all(all_of_them%number == [(i, i=1, 8)]), 'derived type')
        call plait_copy(plait_cols(a, 1, 1), plait_wrap(everywhere(8, 1), all_of_them%mass))
        call expect(all(nint(all_of_them%mass) == 100 * all_of_them%number + 1), 'component')

        call plait_copy(a, plait_wrap(dist, padded(:merge(5, 4, me == 3), :)), status)
        call expect_refusal(status, 'has 5 rows, but needs 4')
        call plait_copy(a, plait_wrap(dist, padded(::2, :)), status)
        call expect_refusal(status, 'strides are 8 and 28')
        call plait_copy(a, plait_wrap_const(dist, padded(:4, :)), status)
        call expect_refusal(status, 'const')
        call plait_array_free(a)
    end subroutine

    subroutine pointers()
        type(plait_array) :: a
        type(plait_tile), target :: tiles(2, 2)
        real(8), pointer :: x(:, :), column(:)
        real(4), pointer :: wrong(:, :)
        integer :: status
        a = spread_out(numbered(8, 12))
        call plait_pointer(a, x)
        call expect(all(shape(x) == [4, 6]) .and. all(lbound(x) == 1), 'shape')
        call expect(nint(x(3, 6)) == 100 * plait_global_row(a%dist, 3) + plait_global_col(a%dist, 6), 'entries')
        call plait_pointer(plait_transposed(plait_rows(a, 5, 4)), x)
        call expect(all(shape(x) == [6, 2]), 'transposed shape')
        call expect(nint(x(6, 1)) == 100 * plait_global_row(a%dist, 3) + plait_global_col(a%dist, 6), 'transposed')
        call plait_pointer(plait_cols(a, 1, 1), column)
        call expect(size(column) == merge(4, 0, me < 2), 'vector')
        column = 0
        call expect_entries(plait_view(a, 8, 1, 1, 2), reshape([0d0, 802d0], [1, 2]), 'written')
        call plait_pointer(a, wrong, status)
        call expect_refusal(status, 'pointer is of type float')

        call plait_allocate(mesh, x, [4, 6])
        tiles(mod(me, 2) + 1, me / 2 + 1) = plait_tile_of(x)
        call plait_copy(a, plait_wrap_tiles(plait_tiled(mesh, [1, 5, 9], [1, 7, 13], reshape([0, 1, 2, 3], [2, 2])), &
            PLAIT_DOUBLE, tiles))
        call expect(nint(x(4, 6)) == 400 * (mod(me, 2) + 1) + 6 * (me / 2 + 1), 'tiles')
        call plait_deallocate(x)
        call plait_array_free(a)
    end subroutine

    subroutine tensors()
        type(plait_boxes) :: slabs, pencils
        type(plait_tensor) :: t, turned
        type(plait_plan) :: plan
        real(8), target :: x(0:5, 0:4, 0:2)
        real(8), pointer :: p(:, :, :)
        integer :: first(3), count(3), status
        call plait_boxes_create(mesh, [4, 3, 4], [1, 1, me + 1], [4, 3, 1], slabs)
        call plait_boxes_pencils(mesh, [4_8, 4_8, 3_8], 1, 2, pencils)
        call plait_boxes_of(pencils, 1, first, count)
        call expect(all(first == [3, 1, 1]) .and. all(count == [2, 2, 3]), 'box')
        call expect(plait_boxes_owner(slabs, [4, 3, 2]) == 1, 'owner')

        x = 0
        x(1:4, 1:3, 1) = numbered(4, 3) + 10 * (me + 1)
        t = plait_tensor_wrap(slabs, x, ghosts=1)
        call plait_tensor_create(pencils, PLAIT_DOUBLE, turned, ghosts=[1, 0, 0])
        call plait_tensor_batch([plait_tensor_move_copy(plait_tensor_permuted(t, [1, 3, 2]), turned)])
        call plait_pointer(turned, p, ghosts=[1, 0, 0])
        call plait_boxes_own(pencils, first, count)
        call expect(all(lbound(p) == [0, 1, 1]) .and. all(ubound(p) == [3, 2, 3]) .and. is_contiguous(p), 'bounds')
        call expect(all(nint(p(1:2, 2, 3)) == 100 * (first(1) + [0, 1]) + 10 * (first(2) + 1) + 3), 'copy')
        call expect(c_associated(plait_tensor_at(turned, first), c_loc(p(1, 1, 1))), 'at')
        call expect(all(plait_tensor_first(turned) == first), 'first')
        call expect(index(plait_tensor_describe(plait_tensor_view(t, [2, 1, 1], [3, 3, 4])), '3x3x4') > 0, 'view')

        call plait_plan_ghosts(t, 1, plan, periodic=[.false., .false., .true.])
        call plait_run(plan)
        call plait_plan_free(plan)
        call expect(nint(x(4, 3, 2)) == 403 + 10 * (mod(me + 1, 4) + 1) .and. nint(x(0, 1, 1)) == 0, 'ghosts')
        call plait_plan_ghosts_reverse([t], [0, 0, 2], plan, status=status)
        call expect_refusal(status, 'room for 1')
        call plait_tensor_copy(plait_tensor_wrap_const(slabs, x), t, status)
        call expect_refusal(status, 'has 6 entries along an axis')
        call plait_tensor_free(turned)
        call plait_boxes_free(slabs)
        call plait_boxes_free(pencils)
    end subroutine

    subroutine files()
        type(plait_array) :: a
        type(plait_file_info) :: info
        type(MPI_File) :: file
        character(4200) :: path
        real(8) :: lines(2, 3)
        integer :: unit
        a = spread_out(numbered(3, 2))
        path = trim(folder) // '/a.mtx'
        call plait_save(a, path)
        call plait_inspect(mesh, path, info)
        call expect(all(info%lengths(:2) == [3, 2]) .and. info%type == PLAIT_DOUBLE, 'header')
        call plait_fill(a, 0)
        call plait_load(path, a)
        call MPI_File_open(MPI_COMM_WORLD, trim(folder) // '/raw', MPI_MODE_CREATE + MPI_MODE_RDWR, MPI_INFO_NULL, file)
        call plait_write_at(a, file, 8)
        call MPI_Barrier(MPI_COMM_WORLD)
        call plait_fill(a, 0)
        call plait_read_at(file, 8, PLAIT_COL_MAJOR, a)
        call MPI_File_close(file)

        open (newunit=unit, status='scratch')
        call plait_print(a, unit)
        rewind (unit)
        if (me == 0) read (unit, *) lines
        if (me == 0) call expect(all(nint(transpose(lines) - numbered(3, 2)) == 0), 'entries')
        close (unit)
        call plait_array_free(a)
    end subroutine
end module
