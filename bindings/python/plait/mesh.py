"""Meshes of ranks, their sub-meshes, and the layouts on them."""

from __future__ import annotations

from typing import Any, Sequence, Union

import numpy as np
from mpi4py import MPI
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._base import ORDERS, Closing, Error, Resource, choose, integers, pack, release_dropped, sized
from ._base import type_of, unpack, view_of
from .dist import ALL, OVER, Axis, Dist, Pair

Shape = Union[int, Sequence[int]]

_ONTO = {"col": _core.PLAIT_ONTO_COL, "row": _core.PLAIT_ONTO_ROW}
_SCOPES = {"row": _core.PLAIT_MY_ROW, "col": _core.PLAIT_MY_COL, "mesh": _core.PLAIT_MY_MESH}


def _shape(shape: Shape) -> Pair:
    """A vector is a matrix of one column."""
    lengths = np.ravel(shape).tolist()
    if len(lengths) not in (1, 2):
        raise Error(f"shape is {shape}, but must have one or two lengths")
    return lengths[0], lengths[1] if len(lengths) == 2 else 1


def _both(value: Shape) -> Pair:
    """One number holds for rows and columns."""
    row, col = np.broadcast_to(value, 2).tolist()
    return row, col


def _optional(answer: int) -> int | None:
    return None if answer == _core.PLAIT_NONE else answer


def _position(value: bytes) -> Pair | None:
    row, col = unpack("plait_position", value).values()
    return None if row == _core.PLAIT_NONE else (row, col)


class Mesh(Closing):
    """Ranks of a communicator, arranged in rows and columns.

    Like a communicator, a mesh lasts until it is freed, which the garbage collector never does.
    """

    def __init__(
        self,
        comm: MPI.Comm = MPI.COMM_WORLD,
        shape: Pair = (0, 0),
        order: str = "F",
        ranks: ArrayLike | None = None,
    ) -> None:
        """Collective. Arranges all ranks of comm, or only `ranks`.

        They fill it down its columns ("F") or along its rows ("C"). Without `ranks`, a 0 in the
        shape is chosen, as near to square as can be.
        """
        rows, cols = shape
        filling = choose("order", order, ORDERS)
        self.comm = comm
        self._address: int
        if ranks is None:
            self._address = _core.mesh_create(comm.py2f(), rows, cols, filling, ...)
        else:
            listed = sized("ranks", integers(ranks, np.intc), rows * cols)
            self._address = _core.mesh_create_on(comm.py2f(), rows, cols, filling, listed, ...)

    def _sibling(self, address: int) -> Mesh:
        """Takes over a mesh that C made on the same communicator."""
        made = object.__new__(Mesh)
        made.comm, made._address = self.comm, address
        return made

    @property
    def _handle(self) -> int:
        if not self._address:
            raise Error("the mesh has been freed")
        return self._address

    def free(self) -> None:
        """Collective. Afterwards, count only on plans, and on NumPy views of its arrays."""
        address, self._address = self._address, 0
        _core.mesh_free(address)

    def __repr__(self) -> str:
        return "<plait.Mesh {}>".format("%dx%d" % self.shape if self._address else "freed")

    # ---- Queries; the answer is None for a rank outside the mesh ----

    @property
    def shape(self) -> Pair:
        """Its rows and columns."""
        return _core.mesh_rows(self._handle), _core.mesh_cols(self._handle)

    @property
    def size(self) -> int:
        """How many ranks it has."""
        return _core.mesh_size(self._handle)

    @property
    def rank(self) -> int | None:
        """The caller's number in the mesh, counted in the mesh's order."""
        return _optional(_core.mesh_rank(self._handle))

    @property
    def position(self) -> Pair | None:
        """The caller's row and column."""
        return _position(_core.mesh_position(self._handle))

    @property
    def machine_ranks(self) -> int:
        """How many ranks of the communicator run on the caller's machine."""
        return _core.mesh_machine_ranks(self._handle)

    def position_of(self, comm_rank: int) -> Pair | None:
        """The row and column of a rank of the communicator."""
        return _position(_core.mesh_position_of(self._handle, comm_rank))

    def rank_at(self, row: int, col: int) -> int | None:
        """The communicator's rank at a position."""
        return _optional(_core.mesh_rank_at(self._handle, row, col))

    def comm_rank(self, number: int) -> int | None:
        """The communicator's rank that has a number in the mesh."""
        return _optional(_core.mesh_comm_rank(self._handle, number))

    def number_of(self, comm_rank: int) -> int | None:
        """The number in the mesh of a rank of the communicator."""
        return _optional(_core.mesh_number_of(self._handle, comm_rank))

    def translate(self, number: int, to: Mesh) -> int | None:
        """The number in another mesh of the rank that has a number in this one."""
        return _optional(_core.mesh_translate(self._handle, number, to._handle))

    def communicator(self, scope: str = "mesh") -> MPI.Intracomm:
        """Collective. A new communicator of the caller's "row", "col" or "mesh"."""
        handle = _core.binding_mesh_comm(self._handle, choose("scope", scope, _SCOPES), ...)
        return MPI.Intracomm(MPI.Comm.f2py(handle))

    @property
    def options(self) -> dict[str, Any]:
        """How moves are planned: the fields of C's plait_options."""
        return unpack("plait_options", _core.get_options(self._handle))

    def set_options(self, **options: Any) -> None:
        """Collective. Changes some options, for all meshes of the communicator."""
        current = _core.get_options(self._handle)
        _core.set_options(self._handle, pack("plait_options", current, **options))

    def allocate(
        self, shape: Shape, dtype: DTypeLike = np.float64, order: str = "C"
    ) -> NDArray[Any]:
        """Local. A NumPy array of zeros, which ranks of one machine move as fast as plait's own."""
        release_dropped()
        element, step = np.dtype(dtype), choose("order", order, {"F": 1, "C": -1})
        extents = integers(integers(shape)[::step])
        made = _core.binding_allocate(self._handle, type_of(element), extents.size, extents, ...)
        address = unpack("binding_memory", made)["data"]
        owner = Resource(address, _core.deallocate, plain=True)
        by_rows = view_of(address, element, tuple(extents[::-1].tolist()), owner)
        return by_rows.T if order == "F" else by_rows

    # ---- Sub-meshes, which are collective over this one ----

    def sub(self, shape: Pair, members: ArrayLike | None = None) -> Mesh:
        """The ranks that have the numbers `members` here, or the first ones."""
        rows, cols = shape
        listed = None if members is None else integers(members, np.intc)
        if listed is not None and sized("members", listed, rows * cols) is None:
            rows = -1
        return self._sibling(_core.mesh_sub(self._handle, rows, cols, listed, ...))

    def rectangle(self, corner: Pair, shape: Pair) -> Mesh:
        """The ranks from a position on, as they lie here."""
        return self._sibling(_core.mesh_rectangle(self._handle, *corner, *shape, ...))

    def pools(self, count: int) -> tuple[list[Mesh], int | None]:
        """Meshes of consecutive ranks, as equal as can be, and the index of the caller's."""
        addresses = np.zeros(min(max(count, 1), self.size), np.uintp)
        mine = _core.mesh_pools(self._handle, count, addresses, ...)
        return [self._sibling(address) for address in addresses.tolist()], _optional(mine)

    def split(self, count: int, colour: int | None) -> list[Mesh | None]:
        """A mesh for each colour below count, or None if no rank picks it."""
        addresses = np.zeros(max(count, 1), np.uintp)
        picked = _core.PLAIT_NONE if colour is None else colour
        _core.mesh_split(self._handle, count, picked, addresses)
        return [self._sibling(address) if address else None for address in addresses.tolist()]

    def lift(self, known: Mesh | None) -> Mesh | None:
        """Brings a mesh of a sub-communicator, which some ranks know, to this communicator."""
        address = _core.mesh_lift(known._handle if known else None, self._handle, ...)
        return self._sibling(address) if address else None

    # ---- Layouts. A shape of one length is a vector, which has one column. ----

    def block_cyclic(self, shape: Shape, block: Shape = 64, first: Pair = (0, 0)) -> Dist:
        """ScaLAPACK's layout, with the first block at the position `first`."""
        return Dist(self, _core.block_cyclic(self._handle, *_shape(shape), *_both(block), *first))

    def _template(self, block: int) -> bytes:
        return pack("plait_template", mesh=self._handle, block=block)

    def multivector(self, shape: Shape, block: int = 64, align: int = 0) -> Dist:
        """Vectors that are dealt in blocks over all ranks."""
        return Dist(self, _core.multivector(self._template(block), *_shape(shape), align))

    def projected(
        self, shape: Shape, onto: str, owner: int = ALL, block: int = 64, align: int = 0
    ) -> Dist:
        """The vectors of multivector, gathered onto one "col" or "row" of the mesh, or each."""
        line = choose("onto", onto, _ONTO)
        return Dist(
            self, _core.projected(self._template(block), line, owner, *_shape(shape), align)
        )

    def matrix(self, shape: Shape, block: int = 64, align: Shape = 0) -> Dist:
        """Rows lie as if projected onto a column, and columns as if projected onto a row."""
        return Dist(self, _core.matrix(self._template(block), *_shape(shape), *_both(align)))

    def multiscalar(self, shape: Shape, owners: Pair = (ALL, ALL)) -> Dist:
        """Not divided: each holder has all of it."""
        return Dist(self, _core.multiscalar(self._handle, *owners, *_shape(shape)))

    def layout(self, rows: Axis, cols: Axis, owners: Pair = (ALL, ALL)) -> Dist:
        """Any layout, from two axes. The owners hold along a dimension that neither uses."""
        value = _core.layout(self._handle, rows._value, cols._value, *owners)
        return Dist(self, value, (rows._lists, cols._lists))

    def tiled(self, row_cuts: ArrayLike, col_cuts: ArrayLike, owners: ArrayLike) -> Dist:
        """A grid of tiles. Tile (i, j) belongs to the rank whose number is owners[i, j]."""
        down, across = integers(row_cuts), integers(col_cuts)
        grid = down.size - 1, across.size - 1
        listed = integers(np.transpose(owners), np.intc)
        if np.shape(owners) != grid:
            raise Error(f"owners has the shape {np.shape(owners)}, but the tiles have {grid}")
        made = Dist._owning(self, _core.tiled(self._handle, grid[0], down, grid[1], across, listed))
        made._tiling = np.diff(down), np.diff(across)
        return made

    def cut(self, over: str, cuts: ArrayLike, owners: ArrayLike | None = None) -> Axis:
        """An irregular axis: piece i is cuts[i]:cuts[i + 1], on part owners[i] or on part i."""
        parts, ends = choose("over", over, OVER), integers(cuts)
        listed = None if owners is None else integers(owners, np.intc)
        if listed is not None and listed.size != ends.size - 1:
            raise Error(f"owners has {listed.size} entries, but there are {ends.size - 1} pieces")
        return Axis._owning(_core.cut(self._handle, parts, ends.size - 1, ends, listed))

    def slabs(self, over: str, length: int) -> Axis:
        """An axis with one slab for each part, as equal as can be."""
        return Axis(_core.slabs(self._handle, choose("over", over, OVER), length))

    def slabs_from_counts(self, over: str, count: int) -> Axis:
        """Collective. An axis with one slab for each part, as long as its ranks' count."""
        parts = choose("over", over, OVER)
        return Axis._owning(_core.slabs_from_counts(self._handle, parts, count, ...))


def share_dist(known: Dist | None, among: Mesh) -> Dist:
    """Collective. Tells all ranks of `among` a layout that some know. Free its mesh when done."""
    shared = _core.dist_share(known._value if known else None, among._handle, ...)
    return Dist._owning(among._sibling(unpack("plait_dist", shared)["mesh"]), shared)
