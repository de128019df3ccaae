! Fortran's part in languages.c.
module from_fortran
    use, intrinsic :: iso_c_binding
    use mpi_f08
    use plait
    implicit none
    integer, parameter :: planned = 0, blocking = 1
    integer :: style
    type(plait_mesh) :: mesh
    type(plait_dist) :: from, to
    real(c_double), pointer :: x(:, :), y(:, :)
    type(plait_array) :: source, target
    type(plait_plan) :: plan
contains
    subroutine fortran_set_up(length, blocks, wanted_style, x_address, y_address) bind(C)
        integer(c_int), value :: length, wanted_style
        integer(c_int), intent(in) :: blocks(2)
        type(c_ptr), value :: x_address, y_address
        style = wanted_style
        call plait_mesh_create(MPI_COMM_WORLD, 0, 0, mesh)
        from = plait_block_cyclic(mesh, length, length, blocks(1), blocks(1))
        to = plait_block_cyclic(mesh, length, length, blocks(2), blocks(2))
        call c_f_pointer(x_address, x, [plait_local_rows(from), plait_local_cols(from)])
        call c_f_pointer(y_address, y, [plait_local_rows(to), plait_local_cols(to)])
        source = plait_wrap(from, x)
        target = plait_wrap(to, y)
        call plait_plan_copy(source, target, plan)
    end subroutine

    subroutine fortran_run() bind(C)
        select case (style)
        case (planned)
            call plait_run(plan)
        case (blocking)
            call plait_copy(source, target)
        case default
            call plait_copy(plait_wrap(from, x), plait_wrap(to, y))
        end select
    end subroutine

    subroutine fortran_tear_down() bind(C)
        call plait_plan_free(plan)
        call plait_mesh_free(mesh)
    end subroutine
end module
