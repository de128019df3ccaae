! An array of plait's is described to ScaLAPACK, which reads it, and is then wrapped again.
program descriptors
    use mpi
    use plait
    implicit none
    real(8), external :: pdlange
    external :: pdgemr2d, blacs_gridexit, blacs_exit
    type(plait_mesh) :: mesh
    type(plait_array) :: a, again
    real(8), pointer, contiguous :: x(:, :)
    real(8), allocatable :: threes(:, :)
    real(8) :: work(16), norm
    integer :: context, descriptor(9), status

    call MPI_Init(status)
    call plait_mesh_create(MPI_COMM_WORLD, 2, 2, mesh)
    call plait_array_create(plait_block_cyclic(mesh, 7, 6, 2, 3), PLAIT_DOUBLE, a)
    call plait_fill(a, 2)
    call plait_pointer(a, x)
    call plait_blacs_grid(mesh, context)
    call plait_to_scalapack(a, context, descriptor)
    if (nint(pdlange('1', 7, 6, x, 1, 1, descriptor, work)) /= 14) error stop 'ScaLAPACK sees another matrix'

    call plait_from_scalapack(MPI_COMM_WORLD, descriptor, x, again)
    allocate (threes(size(x, 1), size(x, 2)), source=3d0)
    call pdgemr2d(7, 6, threes, 1, 1, descriptor, x, 1, 1, descriptor, context)
    call plait_norm(PLAIT_NORM_INFINITY, again, norm)
    if (nint(norm) /= 18) error stop 'plait sees another matrix'

    call plait_from_scalapack(MPI_COMM_WORLD, descriptor, x(:, :merge(2, 3, plait_mesh_rank(mesh) == 1)), again)
    call plait_copy(a, again, status)
    if (status /= PLAIT_ERR_ARGUMENT) error stop 'an array that is too short passed'
    call plait_to_scalapack(plait_rows(a, 2, 5), context, descriptor, status)
    if (status /= PLAIT_ERR_ARGUMENT) error stop 'a descriptor that is too short passed'

    deallocate (threes)
    call blacs_gridexit(context)
    call blacs_exit(1)
    call plait_array_free(a)
    call plait_mesh_free(mesh)
    call MPI_Finalize(status)
end program
