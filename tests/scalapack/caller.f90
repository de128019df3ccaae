! An ordinary ScaLAPACK program, which knows nothing of plait. It scatters a matrix from one rank,
! transposes it, and gathers the upper triangle of the result.
program caller
    implicit none
    integer, parameter :: n = 23, block = 4
    integer, external :: numroc
    integer :: me, ranks, single, grid, rows, cols, my_row, my_col, local_rows, local_cols, i, j
    integer :: whole_desc(9), desc(9), info
    double precision :: whole(n, n), back(n, n)
    double precision, allocatable :: a(:, :), c(:, :)

    call blacs_pinfo(me, ranks)
    call blacs_get(-1, 0, single)
    grid = single
    call blacs_gridinit(single, 'Row', 1, 1)
    call blacs_gridinit(grid, 'Row', 2, ranks / 2)
    call blacs_gridinfo(grid, rows, cols, my_row, my_col)

    whole_desc = -1
    if (me == 0) call descinit(whole_desc, n, n, n, n, 0, 0, single, n, info)
    local_rows = numroc(n, block, my_row, 0, rows)
    local_cols = numroc(n, block, my_col, 0, cols)
    call descinit(desc, n, n, block, block, 0, 0, grid, local_rows, info)
    allocate (a(local_rows, local_cols), c(local_rows, local_cols))
    whole = reshape([(dble(i), i=1, n * n)], [n, n])
    back = -1

    call pdgemr2d(n, n, whole, 1, 1, whole_desc, a, 1, 1, desc, grid)
    call pdtran(n, n, 2d0, a, 1, 1, desc, 0d0, c, 1, 1, desc)
    call pdgeadd('No transpose', n, n, 1d0, a, 1, 1, desc, 1d0, c, 1, 1, desc)
    call pdtrmr2d('Upper', 'Non-unit', n, n, c, 1, 1, desc, back, 1, 1, whole_desc, grid)

    do j = 1, n
        do i = 1, n
            if (me == 0 .and. back(i, j) /= merge(2 * whole(j, i) + whole(i, j), -1d0, i <= j)) then
                error stop 'wrong entry'
            end if
        end do
    end do
    deallocate (a, c)
    call blacs_exit(0)
end program caller
