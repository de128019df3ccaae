"""Meshes, layouts, arrays, views and files."""

import io
import pathlib
import tempfile
import xml.etree.ElementTree

import numpy as np
from mpi4py import MPI
from support import MESH, RANK, WORLD, close, fails, matrix, same, share, spread

import plait

TYPES = [np.float32, np.float64, np.complex64, np.complex128, np.int32, np.int64, np.uint8]


def test_meshes_answer_with_none_outside():
    assert (MESH.shape, MESH.size, MESH.rank, MESH.machine_ranks) == ((2, 2), 4, RANK, 4)
    assert MESH.position == MESH.position_of(RANK) == (RANK % 2, RANK // 2)
    with plait.Mesh(WORLD, (1, 2), "C", ranks=[3, 1]) as part:
        assert part.rank == part.number_of(RANK) == {3: 0, 1: 1}.get(RANK)
        assert (part.rank_at(0, 1), part.rank_at(1, 0), part.comm_rank(0)) == (1, None, 3)
        assert part.translate(0, MESH) == 3
        assert (part.communicator() == MPI.COMM_NULL) == (part.position is None)
    line = MESH.communicator("row")
    assert line.allgather(RANK) == [RANK % 2, RANK % 2 + 2]
    line.Free()
    with fails("ranks has 1 entries, but needs 2"):
        plait.Mesh(WORLD, (1, 2), ranks=[0] if RANK == 2 else [0, 1])


def test_sub_meshes_and_sharing():
    pools, mine = MESH.pools(2)
    assert mine == RANK // 2 and pools[1].comm_rank(0) == 2
    assert [pool and pool.size for pool in MESH.split(3, 2 if RANK else None)] == [None, None, 3]
    assert MESH.sub((1, 2), [2, 0]).comm_rank(0) == 2
    assert MESH.rectangle((0, 1), (2, 1)).comm_rank(1) == 3

    half = WORLD.Split(RANK // 2)
    inner = plait.Mesh(half)
    known = plait.from_numpy(inner.block_cyclic((5, 4), 2), matrix(5, 4)) if RANK < 2 else None
    assert MESH.lift(inner if known else None).shape == (1, 2)
    assert plait.share_dist(known and known.dist, MESH).shape == (5, 4)
    same(plait.share_array(known, MESH).redistribute(MESH.matrix((5, 4), 1)), matrix(5, 4))
    inner.free()
    half.Free()


def test_options():
    before = MESH.options
    MESH.set_options(scratch_limit=1 << 20)
    assert MESH.options == {**before, "scratch_limit": 1 << 20}
    MESH.set_options(**before)
    with fails("'scratch_limit'"):
        MESH.set_options(scratch=1)


def test_every_layout_takes_a_matrix():
    whole, cyclic = matrix(11, 6), MESH.block_cyclic((11, 6), (2, 3), first=(1, 0))
    for dist in [
        cyclic,
        cyclic.aligned_projected(0, 6),
        cyclic.T.aligned_multivector(1, 6),
        cyclic.on(plait.Mesh(WORLD, order="C")),
        MESH.multivector((11, 6), 2, align=1),
        MESH.projected((11, 6), "row", 1, 2),
        MESH.matrix((12, 6), 2, (1, 0))[1:],
        MESH.multiscalar((11, 6), (1, plait.ALL)),
        MESH.layout(MESH.cut("rows", [0, 2, 9, 11], [1, 0, 1]), plait.cyclic("cols", 6, 2)),
        MESH.layout(plait.cyclic_from("all", 11, 2, 3, 1), plait.whole(6)),
        MESH.layout(MESH.slabs("cols", 11), MESH.slabs_from_counts("rows", 1 + 4 * (RANK % 2))),
    ]:
        a = plait.from_numpy(dist, whole)
        same(a.local, share(whole, dist))
        assert a.shape == (11, 6) and a.dist.same(dist)
        assert dist.local_shape == dist.shape_at(dist.mesh.position)


def test_queries():
    dist = MESH.block_cyclic((7, 5), 2)
    same(dist.global_rows, [[0, 1, 4, 5], [2, 3, 6]][RANK % 2])
    assert (dist.local_row(4), dist.local_col(3)) == ([2, None][RANK % 2], [None, 1][RANK // 2])
    assert dist.locate(6, 4) == ((1, 0), 2, 2) and dist.owners == (plait.ALL, plait.ALL)
    assert (dist.axis(1).length, dist.axis(1).block, dist.axis(1).over) == (5, 2, "cols")
    assert str(dist) == "7x5 cyclic 2 on 2x2"
    better = plait.relabel(dist, MESH.block_cyclic((7, 5), 2, (1, 0)))
    assert (better.members.tolist(), better.bytes_after) == ([1, 0, 3, 2], 0)


def test_wraps_take_any_type_and_order_in_place():
    dist = MESH.block_cyclic((9, 7), 2)
    rows, cols = dist.local_shape
    for dtype in [*TYPES, np.float16, np.bool_, ">i4"]:
        whole = abs(matrix(9, 7)).astype(dtype)
        for order in "CF":
            room = np.zeros((rows + 2, cols + 3), dtype, order)
            plait.copy(spread(whole), plait.wrap(dist, room[1:-1, :cols]))
            same(room, np.pad(share(whole, dist), ((1, 1), (0, 3))))
    vector = MESH.multivector(9, 2)
    strided = np.zeros(3 * vector.local_shape[0])
    plait.wrap(vector, strided[::3])[...] = np.arange(9)
    same(strided[::3], vector.global_rows)


def test_structs_are_copied_but_not_converted():
    whole = np.zeros((5, 4), [("mass", "f4"), ("name", "S3")])
    whole["mass"], whole["name"] = matrix(5, 4), b"abc"
    same(spread(whole).redistribute(MESH.multivector((5, 4), 1)), whole)
    with fails("cannot convert"):
        spread(matrix(4, 5, np.float16).T).astype(np.int16)
    with fails("no type that plait has"):
        plait.zeros(MESH.multiscalar(2), object)


def test_a_bad_wrap_on_one_rank_fails_on_all():
    dist = MESH.block_cyclic((8, 8), 2)
    target, good = plait.zeros(dist), np.ones((4, 4))
    for bad, words in [
        (np.ones((5, 4)), "has 5 rows, but needs 4"),
        (np.ones((4, 3)), "has 3 columns, but needs 4"),
        (np.ones(16), "needs two axes"),
        (np.ones((8, 8))[::2, ::2], "strides are 128 and 16"),
        (good[::-1], "strides are -32 and 8"),
        (np.broadcast_to(good[0], (4, 4)), "strides are 0 and 8"),
        (np.zeros(129, np.uint8)[1:].view(float).reshape(4, 4), "not aligned"),
        (good.astype(object), "no type that plait has"),
    ]:
        with fails(words):
            plait.copy(plait.wrap(dist, bad if RANK == 1 else good)[3], target[3])
    assert not target.local.any()
    good.flags.writeable = RANK != 3
    with fails("const"):
        plait.copy(target, plait.wrap(dist, good))
    with fails("block"):
        plait.zeros(MESH.block_cyclic((8, 8), 0 if RANK == 2 else 2))
    with fails("rank 0"):
        plait.zeros(MESH.block_cyclic((8, 8), 2, (2**40, 0)))


def test_slices_and_views_are_numpys():
    whole = matrix(9, 8, np.complex128)
    a = spread(whole)
    for key in [np.s_[2:7, 1:], np.s_[-3:], np.s_[..., :-5], np.s_[5:2], np.s_[:99, 7:]]:
        same(a[key], whole[key])
        same(a[key].T.local, share(whole[key].T, a.dist[key].T))
    same(a[-1, 2], whole[-1:, 2:3])
    same(a.H, whole.conj().T)
    same(a.conj().triu(1), np.triu(whole.conj(), 1))
    same(a.tril(-2).copy(), np.tril(whole, -2))
    same(a.diagonal(1).copy(), whole.diagonal(1)[:, None])
    same(a.take([3, 3, 0], 1), whole[:, [3, 3, 0]])
    assert plait.shares_memory(a, a[3:].T) and not plait.shares_memory(a[:3], a[3:])
    a[1:3] = a[4:6]
    a[0] = 2j
    a[8] = np.arange(8)
    whole[1:3], whole[0], whole[8] = whole[4:6], 2j, np.arange(8)
    same(a, whole)
    with fails("step"):
        a[::2]
    with fails("range", IndexError):
        a[9]
    with fails("conjugated"):
        a.H.local


def test_arithmetic():
    x, y = matrix(6, 5), matrix(6, 5, np.complex128, 2)
    a, b = spread(x), spread(y, 2)
    close(np.float64(2) * a - b / 4 + (-a) * 1j, 2 * x - y / 4 - x * 1j)
    a += a
    a[2:] *= 3
    close(a, x * [[2], [2], [6], [6], [6], [6]])
    same(plait.eye(a.dist, np.int32) + plait.ones(a.dist), np.eye(6, 5) + 1)
    same(plait.full(a.dist, 2**60 + 1), np.full((6, 5), 2**60 + 1))
    largest = b.find_largest()
    assert largest.value == y[largest.row, largest.col] == y.flat[abs(y).argmax()]


def test_tiles_and_callbacks():
    owners = np.array([[0, 1, 3], [3, 3, 1]])
    dist = MESH.tiled([0, 2, 5], [0, 1, 3, 4], owners)
    tiles = {(i, j): np.zeros(([2, 3][i], [1, 2, 1][j])) for i, j in np.argwhere(owners == RANK)}
    a = plait.wrap_tiles(dist, tiles)
    a.fill_with(lambda row, col: 10 * row + col)
    same(a, np.add.outer(10 * np.arange(5), np.arange(4)))
    assert a.at(4, 2) == (42 if RANK == 3 else None)
    with fails("has 1 rows"):
        plait.wrap_tiles(dist, {at: tile[:1] for at, tile in tiles.items()}).to_numpy()
    with fails("division", ZeroDivisionError):
        spread(matrix(6, 6)).fill_with(lambda row, col: row / 0)
    page = io.StringIO()
    a[3:, :2].print(page)
    assert page.getvalue().split() == (["30", "31", "40", "41"] if RANK == 0 else [])


def test_a_notebook_gets_a_picture():
    if RANK == 1:  # it needs no other rank
        picture = xml.etree.ElementTree.fromstring(MESH.block_cyclic((8, 6), 2)._repr_svg_())
        assert {"8x6 cyclic 2 on 2x2", "0", "3"} <= {part.text for part in picture.iter()}
        assert "4x4x4" in plait.Boxes.slabs(MESH, (4, 4, 4)).wrap(np.ones((1, 4, 4))).svg()
        assert MESH.block_cyclic((8, 6), 0)._repr_svg_() is None


def test_files():
    folder = tempfile.TemporaryDirectory() if RANK == 0 else None
    path = pathlib.Path(WORLD.bcast(folder and folder.name)) / "a %s é.npy"
    whole = matrix(7, 5, np.complex64)
    plait.save(spread(whole), path)
    same(np.load(path), whole)
    assert plait.inspect(MESH, path)[:2] == ((7, 5), np.complex64)
    for into in [MESH, MESH.matrix((7, 5), 1), plait.zeros(MESH.multivector((7, 5)), complex)]:
        same(plait.load(path, into), whole)
    with fails("absent") as errors:
        plait.load(path.with_name("absent"), MESH)
    assert errors[0].status == plait.Status.FILE

    file = MPI.File.Open(WORLD, str(path.with_name("raw")), MPI.MODE_CREATE | MPI.MODE_RDWR)
    plait.write_at(spread(whole), file, 16, "C")
    WORLD.Barrier()
    back = spread(np.zeros((5, 7), np.complex64))
    plait.read_at(file, 16, "F", back)
    same(back, whole.T)

    t = plait.load(path, plait.Boxes.slabs(MESH, (7, 5)))
    plait.save(t.T, path)
    same(np.load(path), whole.T)
    plait.write_at(t[:2], file, 0, "F")
    WORLD.Barrier()
    plait.read_at(file, 0, "F", t[5:])
    file.Close()
    same(t.local, whole[[0, 1, 2, 3, 4, 0, 1]][t.slices])
    if folder:
        folder.cleanup()
