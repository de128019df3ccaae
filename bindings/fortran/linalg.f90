! Linear algebra: the calls that take lists. Pivots count from 1, as LAPACK's do.

pure integer(wide) function shorter_side(a)
    type(plait_array), intent(in) :: a
    shorter_side = min(a%dist%rows, a%dist%cols)
end function

! ---- LU ----

subroutine plait_lu(a, pivots, failed_at, status)
    type(plait_array), intent(in) :: a
    type(*), intent(inout), target :: pivots(..)
    class(*), intent(inout), optional :: failed_at
    integer, intent(out), optional :: status
    integer(wide), allocatable, target :: list(:)
    integer(wide), target :: column
    integer :: outcome
    allocate (list(min(size(pivots, kind=wide), shorter_side(a))), source=-1_wide)
    outcome = c_lu(a, list_of('pivots', list, shorter_side(a)), c_loc(column))
    if (outcome == PLAIT_OK .or. outcome == PLAIT_ERR_NUMERIC) call put_indices(pivots, list)
    call put(failed_at, column + 1)
    call conclude(status, outcome)
end subroutine

subroutine plait_lu_solve(form, factors, pivots, b, failed_at, status)
    integer, intent(in) :: form
    type(plait_array), intent(in) :: factors, b
    type(*), intent(in), target :: pivots(..)
    class(*), intent(inout), optional :: failed_at
    integer, intent(out), optional :: status
    integer(wide), allocatable, target :: list(:)
    integer(wide), target :: column
    call read_list(pivots, 1, list)
    call conclude(status, c_lu_solve(form, factors, list_of('pivots', list, shorter_side(factors)), b, c_loc(column)))
    call put(failed_at, column + 1)
end subroutine

subroutine plait_lu_invert(factors, pivots, failed_at, status)
    type(plait_array), intent(in) :: factors
    type(*), intent(in), target :: pivots(..)
    class(*), intent(inout), optional :: failed_at
    integer, intent(out), optional :: status
    integer(wide), allocatable, target :: list(:)
    integer(wide), target :: column
    call read_list(pivots, 1, list)
    call conclude(status, c_lu_invert(factors, list_of('pivots', list, shorter_side(factors)), c_loc(column)))
    call put(failed_at, column + 1)
end subroutine

subroutine plait_apply_pivots(form, pivots, b, status)
    integer, intent(in) :: form
    type(*), intent(in), target :: pivots(..)
    type(plait_array), intent(in) :: b
    integer, intent(out), optional :: status
    integer(wide), allocatable, target :: list(:)
    call read_list(pivots, 1, list)
    call conclude(status, c_apply_pivots(form, size(list, kind=wide), address_of(list), b))
end subroutine

! ---- QR ----

subroutine plait_qr(a, tau, status)
    type(plait_array), intent(in) :: a
    complex(c_double_complex), intent(inout), contiguous, target :: tau(:)
    integer, intent(out), optional :: status
    call conclude(status, c_qr(a, list_of('tau', tau, shorter_side(a))))
end subroutine

subroutine plait_qr_apply(side, form, factors, tau, c, status)
    integer, intent(in) :: side, form
    type(plait_array), intent(in) :: factors, c
    complex(c_double_complex), intent(in), contiguous, target :: tau(:)
    integer, intent(out), optional :: status
    call conclude(status, c_qr_apply(side, form, factors, list_of('tau', tau, shorter_side(factors)), c))
end subroutine

subroutine plait_qr_form(factors, tau, q, status)
    type(plait_array), intent(in) :: factors, q
    complex(c_double_complex), intent(in), contiguous, target :: tau(:)
    integer, intent(out), optional :: status
    call conclude(status, c_qr_form(factors, list_of('tau', tau, shorter_side(factors)), q))
end subroutine

! ---- Eigenvalues and singular values ----

! All four kinds of eigenproblem: z and b are there or not.
subroutine solve_eigenproblem(a, values, z, pencil, b, range, found, failed_at, status)
    type(plait_array), intent(in) :: a
    real(c_double), intent(inout), contiguous, target :: values(:)
    type(plait_array), intent(in), optional :: z, b
    integer, intent(in), optional :: pencil
    type(plait_spectrum), intent(in), optional :: range
    class(*), intent(inout), optional :: found, failed_at
    integer, intent(out), optional :: status
    type(plait_spectrum) :: wanted
    type(c_ptr) :: room
    integer(wide) :: most
    integer(wide), target :: count, column
    integer :: outcome
    wanted = c_spectrum_all()
    if (present(range)) wanted = range
    most = a%dist%rows
    if (wanted%selection == PLAIT_BY_INDEX) most = min(most, wanted%count)
    if (present(z)) most = min(most, z%dist%cols)
    room = list_of('values', values, most)
    count = 0
    column = -1
    if (present(b) .and. present(z)) then
        outcome = c_generalised_eigenvectors(pencil, a, b, wanted, room, z, c_loc(count), c_loc(column))
    else if (present(b)) then
        outcome = c_generalised_eigenvalues(pencil, a, b, wanted, room, c_loc(count), c_loc(column))
    else if (present(z)) then
        outcome = c_eigenvectors(a, wanted, room, z, c_loc(count))
    else
        outcome = c_eigenvalues(a, wanted, room, c_loc(count))
    end if
    call put(found, count)
    call put(failed_at, column + 1)
    call conclude(status, outcome)
end subroutine

subroutine plait_eigenvalues(a, values, range, found, status)
    type(plait_array), intent(in) :: a
    real(c_double), intent(inout), contiguous :: values(:)
    type(plait_spectrum), intent(in), optional :: range
    class(*), intent(inout), optional :: found
    integer, intent(out), optional :: status
    call solve_eigenproblem(a, values, range=range, found=found, status=status)
end subroutine

subroutine plait_eigenvectors(a, values, z, range, found, status)
    type(plait_array), intent(in) :: a, z
    real(c_double), intent(inout), contiguous :: values(:)
    type(plait_spectrum), intent(in), optional :: range
    class(*), intent(inout), optional :: found
    integer, intent(out), optional :: status
    call solve_eigenproblem(a, values, z, range=range, found=found, status=status)
end subroutine

subroutine plait_generalised_eigenvalues(pencil, a, b, values, range, found, failed_at, status)
    integer, intent(in) :: pencil
    type(plait_array), intent(in) :: a, b
    real(c_double), intent(inout), contiguous :: values(:)
    type(plait_spectrum), intent(in), optional :: range
    class(*), intent(inout), optional :: found, failed_at
    integer, intent(out), optional :: status
    call solve_eigenproblem(a, values, pencil=pencil, b=b, range=range, found=found, failed_at=failed_at, status=status)
end subroutine

subroutine plait_generalised_eigenvectors(pencil, a, b, values, z, range, found, failed_at, status)
    integer, intent(in) :: pencil
    type(plait_array), intent(in) :: a, b, z
    real(c_double), intent(inout), contiguous :: values(:)
    type(plait_spectrum), intent(in), optional :: range
    class(*), intent(inout), optional :: found, failed_at
    integer, intent(out), optional :: status
    call solve_eigenproblem(a, values, z, pencil, b, range, found, failed_at, status)
end subroutine

subroutine plait_singular_values(a, values, status)
    type(plait_array), intent(in) :: a
    real(c_double), intent(inout), contiguous, target :: values(:)
    integer, intent(out), optional :: status
    call conclude(status, c_singular_values(a, list_of('values', values, shorter_side(a))))
end subroutine

subroutine plait_svd(a, values, u, vh, status)
    type(plait_array), intent(in) :: a, u, vh
    real(c_double), intent(inout), contiguous, target :: values(:)
    integer, intent(out), optional :: status
    call conclude(status, c_svd(a, list_of('values', values, shorter_side(a)), u, vh))
end subroutine
