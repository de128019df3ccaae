! From Fortran's arguments to C's, and back. Numbers are class(*), so that kinds can be mixed freely.

! Hands a call's result to the caller, or stops the job if it failed and the caller did not ask.
subroutine conclude(status, outcome)
    integer, intent(out), optional :: status
    integer, intent(in) :: outcome
    integer :: concluded
    concluded = binding_conclude(outcome)
    if (present(status)) then
        status = concluded
    else if (concluded /= PLAIT_OK) then
        flush (output_unit)
        call stop_the_job()
    end if
end subroutine

! ---- Numbers ----

pure integer(wide) function whole(x)
    class(*), intent(in) :: x
    select type (x)
    type is (integer(c_int32_t))
        whole = x
    type is (integer(c_int64_t))
        whole = x
    class default
        error stop 'plait: a length or an index must be an integer of 32 or 64 bits'
    end select
end function

pure integer(wide) function whole_or(x, default)
    class(*), intent(in), optional :: x
    integer, intent(in) :: default
    whole_or = default
    if (present(x)) whole_or = whole(x)
end function

pure complex(c_double_complex) function factor_of(x)
    class(*), intent(in) :: x
    select type (x)
    type is (real(c_double))
        factor_of = cmplx(x, kind=c_double)
    type is (real(c_float))
        factor_of = cmplx(x, kind=c_double)
    type is (complex(c_double_complex))
        factor_of = x
    type is (complex(c_float_complex))
        factor_of = cmplx(x, kind=c_double)
    class default
        factor_of = cmplx(whole(x), kind=c_double)
    end select
end function

! The same for a procedure that is bind(C), and so can have no class(*).
complex(c_double_complex) function number_in(x, default)
    type(*), intent(in), target, optional :: x(..)
    integer, intent(in) :: default
    number_in = factor_of(default)
    if (.not. present(x)) return
    if (.not. fortran_read_number(memory_of(x), number_in)) error stop 'plait: this must be a number'
end function

pure real(c_double) function real_factor(x)
    class(*), intent(in) :: x
    if (abs(aimag(factor_of(x))) > 0) error stop 'plait: a number that must be real is complex'
    real_factor = real(factor_of(x))
end function

subroutine put_whole(x, value)
    class(*), intent(inout), optional :: x
    integer(wide), intent(in) :: value
    if (.not. present(x)) return
    select type (x)
    type is (integer(c_int32_t))
        if (abs(value) > huge(x)) error stop 'plait: a result needs an integer of 64 bits'
        x = int(value, c_int32_t)
    type is (integer(c_int64_t))
        x = value
    class default
        error stop 'plait: a count or an index must be an integer of 32 or 64 bits'
    end select
end subroutine

subroutine put_complex(x, value)
    class(*), intent(inout) :: x
    complex(c_double_complex), intent(in) :: value
    select type (x)
    type is (real(c_double))
        x = real_factor(value)
    type is (real(c_float))
        x = real(real_factor(value), c_float)
    type is (complex(c_double_complex))
        x = value
    type is (complex(c_float_complex))
        x = cmplx(value, kind=c_float)
    class default
        error stop 'plait: this result needs a real or complex variable'
    end select
end subroutine

subroutine put_real(x, value)
    class(*), intent(inout) :: x
    real(c_double), intent(in) :: value
    call put_complex(x, factor_of(value))
end subroutine

subroutine put_logical(x, value)
    class(*), intent(inout) :: x
    logical(c_bool), intent(in) :: value
    select type (x)
    type is (logical)
        x = value
    class default
        error stop 'plait: this result needs a logical variable'
    end select
end subroutine

! ---- Lists ----

! A list or a single number, less `origin`, as C takes it.
subroutine read_list(given, origin, list)
    type(*), intent(in), target :: given(..)
    integer, intent(in) :: origin
    integer(wide), allocatable, intent(out) :: list(:)
    type(binding_memory), target :: memory
    memory = memory_of(given)
    allocate (list(binding_size(c_loc(memory))))
    if (.not. fortran_read_list(memory, origin, list)) error stop 'plait: this must be a list of integers'
end subroutine

! Fills the start of a caller's list with C's indices, counted from 1.
subroutine put_indices(given, list)
    type(*), intent(inout), target :: given(..)
    integer(wide), intent(in) :: list(:)
    if (.not. fortran_write_indices(memory_of(given), size(list, kind=wide), list)) &
        error stop 'plait: this must be a list of integers that are large enough for the indices'
end subroutine

! The address of a contiguous array, or NULL if it is absent.
type(c_ptr) function address_of(x)
    type(*), target, optional :: x(..)
    type(binding_memory) :: memory
    if (present(x)) memory = memory_of(x)
    address_of = memory%data
end function

! Whether a list has room for what C will read or write. If not, objects to the next call.
logical function has_room(name, length, needed)
    character(*), intent(in) :: name
    integer(wide), intent(in) :: length, needed
    character(len(name) + 1), target :: c_name
    c_name = name // c_null_char
    has_room = binding_has_length(c_loc(c_name), min(length, needed), needed)
end function

! The address of a contiguous list with that room, or else NULL, which fails the call on all ranks.
type(c_ptr) function list_of(name, list, needed)
    character(*), intent(in) :: name
    type(*), target :: list(..)
    integer(wide), intent(in) :: needed
    list_of = c_null_ptr
    if (has_room(name, size(list, kind=wide), needed)) list_of = address_of(list)
end function

! ---- Handles and text ----

! An integer of the module mpi, or a type of mpi_f08, whose only component is that integer.
integer function handle_of(given)
    type(*), intent(in), target :: given(..)
    integer(c_int), pointer :: handle
    call c_f_pointer(handle_address(given), handle)
    handle_of = handle
end function

type(c_ptr) function handle_address(given)
    type(*), target :: given(..)
    type(binding_memory) :: memory
    memory = memory_of(given)
    if (memory%axes /= 0 .or. c_type_size(memory%type) /= c_sizeof(0_c_int)) &
        error stop 'plait: this must be a handle of MPI'
    handle_address = memory%data
end function

! A text of C's, such as the route in a plait_plan_info.
function plait_text(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    text = ''
    if (.not. c_associated(address)) return
    call c_f_pointer(address, letters, [strlen(address)])
    text = transfer(letters, repeat(' ', size(letters)))
end function
