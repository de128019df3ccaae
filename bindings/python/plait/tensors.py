"""Arrays of one to six axes, of which each rank holds a box, and their ghost cells.

A number in place of a list of widths or flags holds for every axis.
"""

from __future__ import annotations

import functools
from typing import Any, Sequence

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._base import NO_CONVERSION, Closing, Error, Resource, choose, integers, memory_of
from ._base import release_dropped, share_as_numpy, sized, text, type_of, unpack, view_of
from ._base import would_garble
from .array import Array
from .dist import Dist, Key, window
from .mesh import Mesh
from .picture import Drawable


def per_axis(name: str, values: ArrayLike, axes: int, dtype: DTypeLike = np.int64) -> NDArray[Any]:
    """A list for C, with one entry for each axis."""
    listed = integers(values, dtype)
    if np.ndim(values) > 0 and listed.size != axes:
        raise Error(f"{name} has {listed.size} entries, but there are {axes} axes")
    return np.resize(listed, axes)


class Boxes(Closing):
    """The layout of a tensor: one box for each rank of a mesh."""

    def __init__(self, mesh: Mesh, shape: ArrayLike, first: ArrayLike, count: ArrayLike) -> None:
        """Collective. This rank's box has count[k] indices from first[k] on, along each axis k."""
        lengths = integers(shape)
        handle, axes = mesh._handle, lengths.size
        starts, counts = sized("first", integers(first), axes), sized(
            "count", integers(count), axes
        )
        self._adopt(mesh, lengths, _core.boxes_create(handle, axes, lengths, starts, counts, ...))

    def _adopt(self, mesh: Mesh, lengths: NDArray[Any], address: int) -> Boxes:
        self.mesh = mesh
        self.shape: tuple[int, ...] = tuple(lengths.tolist())
        self._resource = Resource(address, _core.boxes_free, plain=True, mesh=mesh)
        return self

    @staticmethod
    def _even(cut: Any, mesh: Mesh, shape: ArrayLike, *how: object) -> Boxes:
        lengths = integers(shape)
        address = cut(mesh._handle, lengths.size, lengths, *how, ...)
        return object.__new__(Boxes)._adopt(mesh, lengths, address)

    @staticmethod
    def slabs(mesh: Mesh, shape: ArrayLike, axis: int = 0) -> Boxes:
        """Local. One axis is cut evenly, for all ranks."""
        return Boxes._even(_core.boxes_slabs, mesh, shape, axis)

    @staticmethod
    def pencils(mesh: Mesh, shape: ArrayLike, axes: tuple[int, int] = (0, 1)) -> Boxes:
        """Local. One axis is cut evenly for the mesh's rows, and another for its columns."""
        return Boxes._even(_core.boxes_pencils, mesh, shape, *axes)

    @staticmethod
    def bricks(mesh: Mesh, shape: ArrayLike, parts: ArrayLike = 0) -> Boxes:
        """Local. Axis k is cut into parts[k]. A 0 is chosen, to make the bricks nearly cubes."""
        listed = per_axis("parts", parts, np.size(shape), np.intc)
        return Boxes._even(_core.boxes_bricks, mesh, shape, listed)

    def free(self) -> None:
        """Local. Tensors that wrap NumPy arrays can no longer be used."""
        self._resource.free()

    def slices(self, number: int | None = None) -> tuple[slice, ...]:
        """The box of this rank, or of the one with that number in the mesh, as a subscript."""
        first, count = np.zeros((2, _core.boxes_axes(self._resource.handle)), np.int64)
        if number is None:
            _core.boxes_own(self._resource.handle, first, count)
        else:
            _core.boxes_of(self._resource.handle, number, first, count)
        return tuple(map(slice, first.tolist(), (first + count).tolist()))

    @property
    def local_shape(self) -> tuple[int, ...]:
        """The shape of this rank's box."""
        return tuple(part.stop - part.start for part in self.slices())

    def owner(self, index: ArrayLike) -> int | None:
        """The number in the mesh of the rank that holds an entry."""
        number = _core.boxes_owner(self._resource.handle, per_axis("index", index, len(self.shape)))
        return None if number == _core.PLAIT_NONE else number

    def wrap(self, local: NDArray[Any], ghosts: ArrayLike = 0) -> Tensor:
        """Local. A NumPy array as this rank's box and the layers around it, as in plait.wrap."""
        layers = per_axis("ghosts", ghosts, len(self.shape))
        value = _core.binding_wrap_tensor(self._resource.handle, memory_of(local), layers)
        return Tensor(self.mesh, value, local.dtype, (self, local[...]))

    def zeros(
        self, dtype: DTypeLike = np.float64, ghosts: ArrayLike = 0, order: str | Sequence[int] = "C"
    ) -> Tensor:
        """Collective. A new tensor. The order is "C", "F", or the axes from slowest to fastest."""
        element, axes = np.dtype(dtype), np.arange(len(self.shape))
        named = {"C": axes, "F": axes[::-1]}
        listed: Any = choose("order", order, named) if isinstance(order, str) else order
        lists = per_axis("order", listed, axes.size, np.intc), per_axis("ghosts", ghosts, axes.size)
        release_dropped()
        value = _core.tensor_create(self._resource.handle, type_of(element), *lists, ...)
        storage = Resource(bytearray(value), _core.tensor_free, plain=True, mesh=self.mesh)
        return Tensor(self.mesh, value, element, storage)


class Tensor(Drawable):
    """Boxes with storage, from Boxes.wrap or Boxes.zeros. The calls that move an Array take it."""

    __iter__ = None

    def __init__(self, mesh: Mesh, value: bytes, dtype: np.dtype[Any], storage: object) -> None:
        self.mesh = mesh
        self.dtype = dtype
        self._value = value
        self._storage = storage

    def _to(self, target: object) -> bytes:
        """Its value as the source of a copy."""
        if not isinstance(target, Tensor):
            raise TypeError("a Tensor can only be moved to a Tensor; see its as_array")
        if would_garble(self.dtype, target.dtype):
            return _core.binding_tensor_refused(self._value, NO_CONVERSION, 0, 0)
        return self._value

    def _view(self, value: bytes) -> Tensor:
        return Tensor(self.mesh, value, self.dtype, self._storage)

    @functools.cached_property
    def _fields(self) -> dict[str, Any]:
        return unpack("plait_tensor", self._value)

    @property
    def ndim(self) -> int:
        """How many axes it has; 0 if it is faulty."""
        return int(self._fields["axes"])

    @property
    def shape(self) -> tuple[int, ...]:
        """The global lengths."""
        return tuple(self._fields["lengths"][: self.ndim].tolist())

    @property
    def slices(self) -> tuple[slice, ...]:
        """This rank's box, as a subscript of the whole."""
        first, count = (self._fields[name][: self.ndim] for name in ("first", "count"))
        return tuple(map(slice, first.tolist(), (first + count).tolist()))

    def check(self) -> None:
        """Raises the fault that it remembers, if any, on this rank alone."""
        _core.tensor_check(self._value)

    def __repr__(self) -> str:
        return f"<plait.Tensor {self.dtype} {text(_core.tensor_describe, self._value)}>"

    def _notation(self) -> str:
        self.check()
        return text(_core.tensor_describe, self._value)

    def __reduce__(self) -> Any:
        raise TypeError("a Tensor cannot be pickled")

    @property
    def local(self) -> NDArray[Any]:
        """This rank's box, as a NumPy view that keeps the memory alive."""
        return self.with_ghosts(0)

    def with_ghosts(self, widths: ArrayLike) -> NDArray[Any]:
        """As local, with so many layers of ghosts on both sides."""
        self.check()
        share = _core.binding_tensor_share(self._value, per_axis("widths", widths, self.ndim), ...)
        return share_as_numpy(share, self.dtype, self._storage)

    def at(self, *index: int) -> NDArray[Any] | None:
        """An entry as a NumPy view without axes, if this rank holds it."""
        address = _core.tensor_at(self._value, per_axis("index", index, self.ndim))
        if not address:
            return None
        return view_of(address, self.dtype, (), self._storage, None, not self.local.flags.writeable)

    def __getitem__(self, key: Key) -> Tensor:
        """A window. Slices have no step, and an integer keeps its axis."""
        if self.ndim == 0:
            return self
        first, count = window(key, self.shape)
        return self._view(_core.tensor_view(self._value, integers(first), integers(count)))

    def __setitem__(self, key: Key, value: Tensor) -> None:
        """Collective. Copies a tensor into a window."""
        _core.tensor_copy(value._to(self), self[key]._value)

    def transpose(self, *axes: int) -> Tensor:
        """The view whose axis k is axes[k]. Without any, they are reversed."""
        if self.ndim == 0:
            return self
        order = per_axis("axes", axes or range(self.ndim)[::-1], self.ndim, np.intc)
        return self._view(_core.tensor_permuted(self._value, order))

    @property
    def T(self) -> Tensor:
        """The view with its axes reversed."""
        return self.transpose()

    def as_array(self) -> Array:
        """The same entries as a matrix, or with one axis as a vector."""
        value = _core.tensor_as_array(self._value)
        return Array(Dist(self.mesh, b""), value, self.dtype, self._storage)
