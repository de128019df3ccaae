! procedures FOLDER: tests the module on 4 ranks. With "stop" for a folder, it fails without a status.
include 'findings.f90'
include 'of_arrays.f90'
include 'of_moves.f90'

program procedures
    use of_arrays
    use of_moves
    implicit none
    real(8), target :: x(4)

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, me)
    call plait_mesh_create(MPI_COMM_WORLD, 0, 0, mesh)
    call get_command_argument(1, folder)
    if (folder == 'stop') then
        x = 0
        call plait_copy(plait_wrap_const(everywhere(4, 1), numbered(4 - me, 1)), plait_wrap(everywhere(4, 1), x))
        print *, 'went on'
    else
        call run('meshes', meshes)
        call run('indices count from one', indices_count_from_one)
        call run('wraps are in place', wraps_are_in_place)
        call run('pointers', pointers)
        call run('tensors', tensors)
        call run('files', files)
        call run('plans', plans)
        call run('maps', maps)
        call run('exchanges', exchanges)
        call run('assemblies', assemblies)
        call run('linear algebra', linear_algebra)
    end if
    call plait_mesh_free(mesh)
    call MPI_Finalize()
end program
