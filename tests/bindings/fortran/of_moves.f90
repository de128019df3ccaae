! Plans, maps, exchanges, assembly and linear algebra.
module of_moves
    use findings
    implicit none
contains
    subroutine plans()
        type(plait_array) :: a, b
        type(plait_plan) :: plan
        type(plait_plan_info) :: info
        logical :: done
        integer :: status
        a = spread_out(numbered(5, 5))
        b = spread_out(numbered(5, 5))
        call plait_plan_batch([plait_move_add(2, plait_transposed(a), 1.0, b)], plan)
        call plait_run(plan)
        call plait_plan_bind_batch(plan, [plait_move_add(-1d0, plait_transposed(a), 1_8, b)])
        call plait_start(plan)
        done = .false.
        do while (.not. done)
            call plait_test(plan, done)
        end do
        call plait_batch([plait_move_copy(b, a), plait_move_copy(a, b)])
        call expect_entries(a, numbered(5, 5) + transpose(numbered(5, 5)), 'batch')
        call plait_plan_get_info(plan, info)
        call expect(info%runs == 2 .and. index(plait_plan_describe(plan), plait_text(info%route)) > 0, 'info')
        call plait_plan_free(plan)
        call plait_run(plan, status)
        call expect_refusal(status, 'plan')

        call plait_permute(PLAIT_ALONG_ROWS, [5, 5], b, plait_rows(a, 1, 2))
        call expect_entries(plait_view(a, 2, 1, 1, 1), reshape([501d0], [1, 1]), 'permute')
        call plait_agree('mine', ['a', 'n'], [a], values=[1d0], moves=[plait_move_copy(b, a)])
        call expect_entries(a, numbered(5, 5), 'moves of an agreement')
        if (me == 1) call plait_agree('mine', ['a'], [a], problem='100%s wrong', status=status)
        if (me /= 1) call plait_agree('mine', ['a'], [a], status=status)
        call expect_refusal(status, '100%s wrong')
        call plait_array_free(a)
        call plait_array_free(b)
    end subroutine

    subroutine maps()
        type(plait_map) :: map, fetch
        type(plait_plan) :: plan
        type :: pair
            integer :: first = 0, second = 0
        end type
        type(pair), target :: pairs(3)
        integer, target :: v(2, 3), w(2, 3), sums(2, 3), other(2, 3)
        integer :: next, i, status, ranks(3), places(6)
        integer(8) :: indices(3)
        next = mod(me + 1, 4)
        v = reshape([(10 * me + i, i=1, 6)], [2, 3])
        call plait_map_create(MPI_COMM_WORLD, 3, [next, next, next], [3, 1, 3], map)
        call plait_map_gather(map, v, w)
        call expect(all(w == v(:, [3, 1, 3]) + 10 * (next - me)), 'gather')
        sums = 0
        call plait_plan_scatter(map, PLAIT_SUM, w, sums, plan)
        call plait_run(plan)
        call plait_plan_bind_map(plan, w, sums(:, :merge(2, 3, me == 1)), status)
        call expect_refusal(status, 'target has 4 entries, but needs 6')
        call plait_plan_bind_map(plan, w, other)
        other = 0
        call plait_run(plan)
        call expect(all(other == sums), 'bound anew')
        call plait_plan_free(plan)
        call plait_plan_gather(map, pairs%first, other(1, :), plan, status=status)
        call expect_refusal(status, 'v is not contiguous')
        call plait_map_scatter(map, PLAIT_SUM, w, sums, width=2)
        call expect(all(sums == v * spread([2, 0, 4], 1, 2)), 'scatter')
        call plait_map_addresses(map, ranks, indices)
        call expect(all(ranks == next) .and. all(indices == [3, 1, 3]), 'addresses')
        call plait_map_factor(map, places(::2), fetch)
        call plait_plan_gather(fetch, v, sums, plan)
        call plait_run(plan)
        call plait_plan_free(plan)
        call expect(all(sums(:, places(::2)) == w), 'factor')
        call plait_map_gather(map, v, w(:, :merge(2, 3, me == 2)), status=status)
        call expect_refusal(status, 'w has 4 entries, but needs 6')
        call plait_map_free(map)
        call plait_map_free(fetch)

        call plait_map_create_from_labels(MPI_COMM_WORLD, [-me, 9 + me], [9_8 + next], map)
        call plait_map_embed(map, 3, [2], fetch)
        w = 1
        call plait_map_gather(fetch, v, w, op=PLAIT_SUM)
        call expect(all(w(2, :) == [1, 10 * next + 5, 1]), 'labels')
        call plait_map_free(map)
        call plait_map_free(fetch)
        call plait_map_create_to(MPI_COMM_WORLD, [next], [4], map)
        call expect(plait_map_owned(map) == 4, 'to')
        call plait_map_free(map)
        call plait_map_create_to_ranks(MPI_COMM_WORLD, [(0, i=1, me)], map)
        call expect(plait_map_owned(map) == merge(6, 0, me == 0), 'to ranks')
        call plait_map_free(map)
        call plait_map_create_global(plait_block_cyclic(mesh, 4, 4, 2, 2), [4], [3], map)
        call plait_map_addresses(map, ranks, indices)
        call expect(ranks(1) == 3 .and. indices(1) == 2, 'global')
        call plait_map_free(map)
    end subroutine

    subroutine exchanges()
        type(plait_mail) :: mail
        type(plait_message), allocatable :: messages(:)
        type(c_ptr) :: address
        integer, target :: sent(4), received(4)
        integer, pointer :: arrived(:)
        integer(8), allocatable :: counts(:)
        sent = 10 * me + [0, 1, 2, 3]
        call plait_exchange(MPI_COMM_WORLD, [plait_message_to(3 - me, sent(2:3))], mail)
        allocate (messages, source=plait_messages(mail))
        call c_f_pointer(messages(1)%data, arrived, [messages(1)%bytes / 4])
        call expect(size(messages) == 1 .and. all(arrived == 10 * messages(1)%rank + [1, 2]), 'mail')
        call plait_mail_free(mail)

        call plait_alltoall(MPI_COMM_WORLD, sent, [1, 1, 1, 1], received, [1_8, 1_8, 1_8, 1_8], receive_offsets=[3, 2, 1, 0])
        call expect(all(received == me + [30, 20, 10, 0]), 'alltoall')
        call plait_alltoall(MPI_COMM_WORLD, sent, spread(me / 3, 1, 4), received, [1, 1, 1, 1], arrived=counts)
        call expect(all(counts == [0, 0, 0, 1]) .and. received(4) == 30 + me, 'up to')
        call plait_alltoall_allocate(MPI_COMM_WORLD, sent, spread(mod(me, 2), 1, 4), address, counts)
        call c_f_pointer(address, arrived, [sum(counts)])
        call expect(all(counts == [0, 1, 0, 1]) .and. all(arrived == me + [10, 30]), 'allocated')
        call plait_free(address)
    end subroutine

    subroutine assemblies()
        type(plait_array) :: a
        type(plait_assembly) :: assembly
        real(8), target :: got(2, 1)
        real(8) :: wanted(5, 4)
        integer :: status
        wanted = 0
        a = spread_out(wanted)
        call plait_assembly_open(a, assembly)
        call plait_assembly_add(assembly, [5, 1], 2, numbered(2, 3), alpha=0.25)
        call plait_assembly_add(assembly, 1, 1, [1.0], status=status)
        call expect_refusal(status, 'block is of type float')
        call plait_assembly_get(assembly, 4, [4], got, alpha=2_8, beta=(0d0, 0d0))
        call plait_assembly_set(assembly, [PLAIT_SKIP, 1], [2], [8d0, 9d0])
        call plait_assembly_close(assembly)
        wanted([5, 1], 2:) = numbered(2, 3)
        wanted(1, 2) = 9
        call expect_entries(a, wanted, 'added')
        call expect(all(nint(got(:, 1)) == [0, 206]), 'got')
        call plait_array_free(a)
    end subroutine

    subroutine linear_algebra()
        real(8), parameter :: m(3, 3) = reshape([1, 4, 0, 4, 1, 0, 0, 0, 2], [3, 3])
        type(plait_array) :: a, b, z
        complex(8) :: tau(3)
        real(8) :: values(3), dot
        real(4) :: norm
        integer :: pivots(5), column, found, status
        a = spread_out(m)
        b = spread_out(numbered(3, 3))
        z = spread_out(m)
        call plait_dot(a, a, dot)
        call plait_norm(PLAIT_NORM_ONE, a, norm)
        call expect(nint(dot) == 38 .and. nint(norm) == 5, 'sums')
        call plait_gemm(1, a, b, 0, z)
        call expect_entries(z, matmul(m, numbered(3, 3)), 'product')

        call plait_lu(a, pivots, column)
        call expect(all(pivots(:3) == [2, 2, 3]) .and. column == 0, 'pivots')
        call plait_lu_solve(PLAIT_PLAIN, a, pivots, z)
        call expect_entries(z, numbered(3, 3), 'solution')
        call plait_lu_invert(a, pivots(:merge(2, 3, me == 0)), status=status)
        call expect_refusal(status, 'pivots has 2 entries, but needs 3')
        call plait_apply_pivots(PLAIT_PLAIN, pivots(:1), z)
        call expect_entries(plait_view(z, 1, 1, 2, 1), reshape([201d0, 101d0], [2, 1]), 'swapped')

        call plait_copy(plait_wrap_const(everywhere(3, 3), m), a)
        call plait_eigenvectors(a, values(:2), z, plait_spectrum_by_index(2, 2), found)
        call expect(found == 2 .and. all(abs(values(:2) - [2, 5]) < 1d-9), 'eigenvalues')
        call plait_set_identity(b)
        call plait_scale(0.5, b)
        call plait_generalised_eigenvalues(PLAIT_AZ_BZ, a, b, values)
        call expect(all(abs(values - [-6, 4, 10]) < 1d-9), 'pencil')
        call plait_singular_values(a, values)
        call expect(all(abs(values - [5, 3, 2]) < 1d-9), 'singular values')

        call plait_copy(a, b)
        call plait_qr(b, tau)
        call plait_qr_form(b, tau, z)
        call plait_trmm(PLAIT_RIGHT, PLAIT_NON_UNIT, 1, plait_upper(b), z)
        call expect_entries(z, m, 'Q R')
        call plait_cholesky(a, column, status)
        call expect(status == PLAIT_ERR_NUMERIC .and. column == 2, 'not definite')
        call plait_array_free(a)
        call plait_array_free(b)
        call plait_array_free(z)
    end subroutine
end module
