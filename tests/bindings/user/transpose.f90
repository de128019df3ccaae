! A user's program, on the module mpi, which tests/bindings/installed.sh builds with pkg-config.
program transpose
    use mpi
    use plait
    implicit none
    type(plait_mesh) :: mesh
    type(plait_dist) :: from, to
    real(8), allocatable, target :: x(:, :), y(:, :)
    integer :: i, j, ierr, line, ranks

    call MPI_Init(ierr)
    call plait_mesh_create(MPI_COMM_WORLD, 0, 0, mesh)
    from = plait_block_cyclic(mesh, 100, 100, 8, 8)
    to = plait_block_cyclic(mesh, 100, 100, 30, 30)
    allocate (x(plait_local_rows(from), plait_local_cols(from)), y(plait_local_rows(to), plait_local_cols(to)))
    do j = 1, size(x, 2)
        x(:, j) = [(plait_global_row(from, i) + 1000 * plait_global_col(from, j), i=1, size(x, 1))]
    end do
    call plait_copy(plait_transposed(plait_wrap(from, x)), plait_wrap(to, y))
    do j = 1, size(y, 2)
        if (any(nint(y(:, j)) /= [(1000 * plait_global_row(to, i) + plait_global_col(to, j), i=1, size(y, 1))])) &
            error stop 'the transpose is wrong'
    end do

    call plait_mesh_comm(mesh, PLAIT_MY_ROW, line)
    call MPI_Comm_size(line, ranks, ierr)
    if (ranks /= plait_mesh_cols(mesh)) error stop 'the communicator is wrong'
    call MPI_Comm_free(line, ierr)
    deallocate (x, y)
    call plait_mesh_free(mesh)
    call MPI_Finalize(ierr)
end program
