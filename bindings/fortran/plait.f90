! plait for Fortran 2018. Entries count from 1, and ranks from 0.
!
! The files named made_* are written from the C headers when plait is built. calls.awk has the rules
! by which most calls become procedures; the others are in the files included at the end.
module plait
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env, only: output_unit
    implicit none
    private

    integer, parameter :: wide = c_int64_t

    ! Unlike C's, it fits a list of either kind.
    integer, parameter, public :: PLAIT_SKIP = -huge(0)

    include 'made_handles.f90'
    include 'made_types.f90'

    ! These two remember what C cannot check of the arrays that they are given later.
    type, bind(C), public :: plait_plan
        private
        type(c_ptr) :: address = c_null_ptr
        type(binding_slots) :: needs = binding_slots()
    end type

    type, bind(C), public :: plait_assembly
        private
        type(c_ptr) :: address = c_null_ptr
        integer(c_int) :: element = 0
    end type

    include 'made_interfaces.f90'
    include 'made_pointer_interfaces.f90'
    public :: plait_pointer, plait_allocate

    ! gfortran copies a section of components, such as particles%mass, for any procedure that is not
    ! bind(C). So each one is that keeps the address of an array.
    interface
        function plait_wrap(dist, x) bind(C, name='plait_fortran_wrap')
            import
            type(plait_dist), value :: dist
            type(*), intent(inout), target :: x(..)
            type(plait_array) :: plait_wrap
        end function

        function plait_wrap_const(dist, x) bind(C, name='plait_fortran_wrap_const')
            import
            type(plait_dist), value :: dist
            type(*), intent(in), target :: x(..)
            type(plait_array) :: plait_wrap_const
        end function

        function memory_of(x) bind(C, name='fortran_memory')
            import
            type(*), target :: x(..)
            type(binding_memory) :: memory_of
        end function

        logical(c_bool) function fortran_read_number(given, number) bind(C)
            import
            type(binding_memory), intent(in) :: given
            complex(c_double_complex), intent(inout) :: number
        end function

        logical(c_bool) function fortran_read_list(given, origin, list) bind(C)
            import
            type(binding_memory), intent(in) :: given
            integer(c_int), value :: origin
            integer(c_int64_t), intent(out) :: list(*)
        end function

        logical(c_bool) function fortran_write_indices(given, count, list) bind(C)
            import
            type(binding_memory), intent(in) :: given
            integer(c_int64_t), value :: count
            integer(c_int64_t), intent(in) :: list(*)
        end function

        subroutine stop_the_job() bind(C, name='fortran_stop')
        end subroutine

        pure integer(c_size_t) function strlen(text) bind(C)
            import
            type(c_ptr), value :: text
        end function

        integer(c_int) function fortran_from_scalapack(comm, descriptor, length, memory, array) bind(C)
            import
            integer(comm_kind), value :: comm
            integer(c_int), intent(in) :: descriptor(*)
            integer(c_int), value :: length
            type(binding_memory), intent(in) :: memory
            type(plait_array), intent(inout) :: array
        end function

        integer(c_int) function fortran_to_scalapack(array, context, descriptor, length) bind(C)
            import
            type(plait_array), value :: array
            integer(c_int), value :: context, length
            integer(c_int), intent(inout) :: descriptor(*)
        end function

        integer(c_int) function fortran_blacs_grid(mesh, context) bind(C)
            import
            type(c_ptr), value :: mesh
            integer(c_int), intent(out) :: context
        end function
    end interface

    abstract interface
        subroutine plait_setter(row, col, entry)
            import
            integer(c_int64_t), intent(in) :: row, col
            type(c_ptr), intent(in) :: entry
        end subroutine
    end interface

    type :: setter_holder
        procedure(plait_setter), pointer, nopass :: set
    end type

    interface put
        module procedure put_whole, put_real, put_complex, put_logical
    end interface

contains

    include 'arguments.f90'
    include 'layouts.f90'
    include 'arrays.f90'
    include 'moves.f90'
    include 'maps.f90'
    include 'tensors.f90'
    include 'linalg.f90'
    include 'made_pointers.f90'
    include 'made_procedures.f90'
end module
