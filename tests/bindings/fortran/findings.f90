! How the Fortran tests report, and the matrix that they move.
module findings
    use, intrinsic :: iso_c_binding
    use mpi_f08
    use plait
    implicit none
    integer :: me = -1
    type(plait_mesh) :: mesh
contains
    subroutine run(title, test)
        character(*), intent(in) :: title
        interface
            subroutine test()
            end subroutine
        end interface
        if (me == 0) print '(2a)', '[ RUN      ] ', title
        call test()
        call MPI_Barrier(MPI_COMM_WORLD)
        if (me == 0) print '(2a)', '[       OK ] ', title
    end subroutine

    subroutine expect(holds, what)
        logical, intent(in) :: holds
        character(*), intent(in) :: what
        if (holds) return
        print '(a, i0, 4a)', '[  FAILED  ] rank ', me, ': ', what, '; the last error is: ', plait_last_error()
        flush (6)
        call MPI_Abort(MPI_COMM_WORLD, 1)
    end subroutine

    subroutine expect_refusal(status, words)
        integer, intent(in) :: status
        character(*), intent(in) :: words
        call expect(status == PLAIT_ERR_ARGUMENT .and. index(plait_last_error(), words) > 0, words)
    end subroutine

    ! Entry (i, j) is 100 i + j.
    pure function numbered(m, n)
        integer, intent(in) :: m, n
        real(8) :: numbered(m, n)
        integer :: i, j
        numbered = reshape([((100 * i + j, i=1, m), j=1, n)], [m, n])
    end function

    function everywhere(m, n)
        class(*), intent(in) :: m, n
        type(plait_dist) :: everywhere
        everywhere = plait_multiscalar(mesh, PLAIT_ALL, PLAIT_ALL, m, n)
    end function

    ! A new block-cyclic array, which the caller frees.
    function spread_out(whole) result(a)
        real(8), intent(in), target :: whole(:, :)
        type(plait_array) :: a
        call plait_array_create(plait_block_cyclic(mesh, size(whole, 1), size(whole, 2), 2, 2), PLAIT_DOUBLE, a)
        call plait_copy(plait_wrap_const(everywhere(size(whole, 1), size(whole, 2)), whole), a)
    end function

    subroutine expect_entries(a, wanted, what)
        type(plait_array), intent(in) :: a
        real(8), intent(in) :: wanted(:, :)
        character(*), intent(in) :: what
        real(8), target :: whole(size(wanted, 1), size(wanted, 2))
        whole = 0
        call plait_copy(a, plait_wrap(everywhere(size(whole, 1), size(whole, 2)), whole))
        call expect(all(abs(whole - wanted) < 1d-9), what)
    end subroutine
end module
