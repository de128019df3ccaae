"""Moves, plans, maps, exchanges and assembly."""

import numpy as np
from support import MESH, RANK, WORLD, close, fails, matrix, same, spread

import plait

NEXT, PREVIOUS = (RANK + 1) % 4, (RANK - 1) % 4


def test_moves_and_their_plans():
    x = matrix(5, 4, np.complex128)
    a, duplicates = spread(x), plait.wrap(MESH.multiscalar((5, 4)), (RANK + 1) * x)
    for move, plan, arguments, wanted in [
        (plait.copy, plait.plan_copy, (a,), x),
        (plait.add, plait.plan_add, (2j, a, 3), 2j * x + 3),
        (plait.reduce, plait.plan_reduce, (duplicates, "sum"), 10 * x),
        (plait.reduce_add, plait.plan_reduce_add, (2, duplicates, -1j), 20 * x - 1j),
    ]:
        b, c = (plait.ones(MESH.matrix((5, 4), 1), complex) for _ in "bc")
        move(*arguments, b)
        plan(*arguments, c).run()
        close(b, wanted)
        close(c, wanted)


def test_a_plan_is_started_and_bound_anew():
    x, y = matrix(6, 6), matrix(6, 6, seed=2)
    b = plait.zeros(MESH.multivector((6, 6), 1))
    with plait.plan_copy(spread(x), b) as plan:
        plan.start()
        while not plan.test():
            pass
        same(b, x)
        plan.bind(spread(y), b)
        plan.start()
        plan.wait()
        same(b, y)
        assert plan.info["runs"] == 2 and plan.info["route"] in repr(plan)
    with fails("plan"):
        plan.run()


def test_batches():
    x = matrix(4, 4)
    a, b = spread(x), spread(np.ones((4, 4)))
    plait.batch([plait.Move(a, b, 2, 1), plait.Move(b, a)])
    same(a, np.ones((4, 4)))
    close(b, 2 * x + 1)
    plan = plait.plan_batch([plait.Move(a, b, 2)])
    plan.bind_batch([plait.Move(a, b, 5)])
    plan.run()
    same(b, np.full((4, 4), 5))


def test_agreement():
    a = spread(matrix(2, 2))
    plait.agree("mine", {"a": a}, {"n": 1}, written=["a"], moves=[plait.Move(a.T, a)])
    same(a, matrix(2, 2).T)
    with fails("100%s wrong"):
        plait.agree("mine", {"a": a}, problem="100%s wrong" if RANK == 2 else None)
    with fails("steps") as errors:
        plait.agree("mine", {"a": a}, {"steps": RANK})
    assert errors[0].status == plait.Status.MISMATCH


def test_maps():
    v = np.arange(6.0).reshape(3, 2) + 10 * RANK
    wanted = (v - 10 * RANK + 10 * NEXT)[[2, 0, 2]]
    shift = plait.Map(WORLD, 3, [NEXT] * 3, [2, 0, 2])
    same(shift.gather(v), wanted)
    same(shift.kronecker(1, 2).gather(v.ravel()), wanted.ravel())
    same(shift.addresses(), ([NEXT] * 3, [2, 0, 2]))
    fetch, places = shift.factor()
    assert fetch.count == 2
    same(fetch.gather(v)[places], wanted)

    w, sums = MESH.allocate((3, 2)), np.zeros((3, 2))
    shift.plan_gather(v, w).run()
    shift.scatter("sum", w, sums)
    plan = shift.plan_scatter("sum", w, np.zeros((3, 2)))
    with fails("target has 4 entries, but needs 6"):
        plan.bind_map(w, sums[: 3 - (RANK == 1)])
    plan.bind_map(w, sums)
    plan.run()
    same(sums, v * [[2], [0], [4]])

    labels = np.array([2**63 + RANK, 2**63 + NEXT], np.uint64)
    spaced = plait.Map.from_labels(WORLD, labels[:1], labels[1:]).embed(3, [1])
    same(spaced.gather(np.array([RANK]), np.full(3, 100), "sum"), [100, 100 + NEXT, 100])

    send = plait.Map.to(WORLD, [NEXT, NEXT], [1, 0])
    assert send.owned == 2
    same(send.compose(send.invert()).gather(v[:2]), v[:2])
    assert plait.Map.to_ranks(WORLD, [0] * RANK).owned == (6 if RANK == 0 else 0)
    a = spread(matrix(5, 5))
    entries = plait.Map.of_entries(a.dist, [4, RANK], [1, 3])
    same(entries.gather(a.local.ravel("F")), matrix(5, 5)[[4, RANK], [1, 3]])


def test_a_bad_buffer_on_one_rank_fails_on_all():
    shift, good = plait.Map(WORLD, 4, [NEXT] * 4, range(4)), np.zeros(4)
    for bad, words in [
        (np.zeros(3), "w has 3 entries, but needs 4"),
        (np.zeros(8)[::2], "w is not contiguous"),
        (np.zeros(4, np.int64), "w is of type"),
        (np.zeros((4, 2)), "a slot of w has 2"),
        (np.frombuffer(bytes(32)), "w is read-only"),
    ]:
        shift.gather(good)
        with fails(words):
            shift.gather(good, bad if RANK == 3 else good.copy())
    with fails("ranks has 1 entries"):
        plait.Map(WORLD, 4, [0], [0, 1] if RANK == 1 else [0])
    with fails("send has 4 entries, but needs 5"):
        plait.alltoall_allocate(WORLD, good, [1, 1, 1, 1 + (RANK == 2)])
    with fails("each of 4 ranks"):
        plait.alltoall(WORLD, good, [1] * 4, good.copy(), [1] * (3 if RANK == 0 else 4))


def test_exchanges():
    mail = plait.exchange(WORLD, {NEXT: np.arange(2.0 * RANK)[::2], RANK: b""}, float)
    assert list(mail) == sorted([PREVIOUS, RANK]) and mail[RANK].size == 0
    same(mail[PREVIOUS], 2 * np.arange(PREVIOUS))

    sent, received = 10 * RANK + np.arange(4), np.zeros(4, np.int64)
    plait.alltoall(WORLD, sent, [1] * 4, received, [1] * 4, receive_offsets=[3, 2, 1, 0])
    same(received, RANK + np.array([30, 20, 10, 0]))
    same(plait.alltoall_up_to(WORLD, sent, [RANK // 3] * 4, received, [1] * 4), [0, 0, 0, 1])
    assert received[3] == 30 + RANK
    arrived, counts = plait.alltoall_allocate(WORLD, sent, [RANK % 2] * 4)
    same(counts, [0, 1, 0, 1])
    same(arrived, [10 + RANK, 30 + RANK])


def test_assembly():
    a, wanted = spread(np.zeros((6, 6))), np.zeros((6, 6))
    for rank in range(4):
        wanted[np.ix_([5, rank], range(1, 4))] += [[2, 4, 6], [8, 10, 12]]
    with plait.Assembly(a) as assembly:
        assembly.add([5, RANK], np.s_[1:4], [[1, 2, 3], [4, 5, 6]], alpha=2)
        with fails("has 1 rows, but needs 2"):
            assembly.add([0, 1], [0], [[1]])
        assembly.set([plait.SKIP, 0], [1], [[8], [9]])
        wanted[0, 1] = 9
        early = assembly.get(np.s_[::-1], range(6))
        assembly.flush()
        same(early, wanted[::-1])
        late = assembly.get([5], [1, 2], np.ones((1, 2)), 1, 100)
    same(late, [[108, 116]])
    with fails("stop", KeyError), plait.Assembly(a, MESH) as assembly:
        assembly.add([0], [0], [[1]])
        raise KeyError("stop")
    same(a, wanted)
