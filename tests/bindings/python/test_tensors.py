"""Boxes, tensors and ghost cells."""

import numpy as np
from support import MESH, RANK, fails, same

import plait

SHAPE = (6, 5, 4)
WHOLE = np.arange(120.0).reshape(SHAPE)
SLABS, PENCILS = plait.Boxes.slabs(MESH, SHAPE), plait.Boxes.pencils(MESH, SHAPE, (1, 2))


def numbered(boxes, ghosts=0):
    return boxes.wrap(np.pad(WHOLE[boxes.slices()], ghosts), ghosts)


def test_boxes():
    assert SLABS.local_shape == (2 if RANK < 2 else 1, 5, 4) and SLABS.owner((4, 0, 0)) == 2
    assert PENCILS.slices(1) == np.s_[0:6, 3:5, 0:2] and SLABS.owner((6, 0, 0)) is None
    assert plait.Boxes.bricks(MESH, SHAPE, (1, 0, 4)).local_shape == (6, 5, 1)
    assert plait.Boxes(MESH, 8, 6 - 2 * RANK, 2).owner(0) == 3
    with fails("count has 1 entries, but needs 2"):
        plait.Boxes(MESH, (4, 1), (RANK, 0), (1, 1)[: 2 - (RANK == 1)])


def test_tensors_move_as_arrays_do():
    source = numbered(SLABS, 1)
    for order in ["C", "F", (1, 0, 2)]:
        target = PENCILS.zeros(order=order)
        plait.copy(source, target)
        plait.add(2, source, 1, target)
        plait.plan_add(1, source, 1, target).run()
        plait.batch([plait.Move(source, target, -1, 1)])
        same(target.local, 3 * WHOLE[target.slices])
    assert PENCILS.zeros(order="F").local.flags.f_contiguous

    plan = plait.plan_copy(PENCILS.zeros(), SLABS.zeros())
    plan.bind(target, source)
    plan.run()
    same(source.local, 3 * WHOLE[source.slices])
    plan = plait.plan_batch([plait.Move(source, target, 2)])
    plan.bind_batch([plait.Move(numbered(SLABS), target, 5)])
    plan.run()
    same(target.local, 5 * WHOLE[target.slices])
    with fails("Tensor", TypeError):
        plait.copy(source, plait.zeros(MESH.multiscalar(1)))


def test_views_of_tensors():
    view, wanted = numbered(PENCILS)[1:5, 2].transpose(2, 0, 1), WHOLE[1:5, 2:3].transpose(2, 0, 1)
    target = plait.Boxes.slabs(MESH, (4, 4, 1)).zeros()
    target[...] = view
    same(target.local, wanted[target.slices])
    assert view.T.shape == (1, 4, 4) and "6x5x4" in repr(numbered(SLABS))
    assert numbered(SLABS).at(5, 1, 2) == (WHOLE[5, 1, 2] if RANK == 3 else None)
    flat = plait.Boxes.slabs(MESH, (6, 5))
    same(flat.wrap(WHOLE[..., 0][flat.slices()].copy()).as_array(), WHOLE[..., 0])


def test_ghosts():
    def around(boxes):
        grown = tuple(slice(part.start, part.stop + 2) for part in boxes.slices())
        return np.pad(WHOLE, 1, "wrap")[grown]

    field, other = numbered(PENCILS, 1), PENCILS.zeros(ghosts=(1, 2, 1))
    other.local[...] = field.local
    plan = plait.plan_ghosts(field, 1, periodic=True, corners=True)
    plan.run()
    plan.bind_ghosts(other)
    plan.run()
    same(field.with_ghosts(1), around(PENCILS))
    same(other.with_ghosts(1), around(PENCILS))

    field = SLABS.zeros(ghosts=1)
    field.with_ghosts(1)[...] = 1
    plait.plan_ghosts([field], (0, 1, 0), (False, True, False), reverse=True).run()
    same(field.local[0, :, 0], [2, 1, 1, 1, 2])


def test_too_little_room_on_one_rank_fails_on_all():
    layers = 0 if RANK == 2 else 1
    field = SLABS.wrap(np.zeros(np.add(SLABS.local_shape, (2 * layers, 0, 0))), (layers, 0, 0))
    with fails("room for 0"):
        plait.plan_ghosts(field, (1, 0, 0))
    with fails("room for 0"):
        field.with_ghosts((0, 1, 0))
    with fails("box and its ghosts need 1"):
        plait.copy(
            SLABS.wrap(np.zeros((2, 5, 4)) if RANK < 3 else field.local)[:, 1:], field[:, 1:]
        )
