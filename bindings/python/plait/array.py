"""Arrays: a layout with storage, its views, and arithmetic on whole arrays."""

from __future__ import annotations

import ctypes
import functools
import sys
from typing import Any, Callable, NamedTuple, TextIO

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._base import AXES, NO_CONVERSION, Error, Resource, choose, integers, is_opaque
from ._base import member, memory_of, release_dropped, share_as_numpy, sized, type_of, unpack
from ._base import view_of, would_garble
from .dist import ALL, Dist, Key, Pair, window
from .picture import Drawable

_SETTER = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p)


class Entry(NamedTuple):
    """An entry's place and value."""

    row: int
    col: int
    value: complex
    magnitude: float


class Array(Drawable):
    """A distributed matrix, from wrap, zeros and the like. A vector has one column.

    Slices, transposes and triangles are views, which share its storage and keep it alive.
    Operators, assignment and the methods marked so are collective.
    """

    ndim = 2
    __iter__ = None
    __array_ufunc__ = None  # so that NumPy's scalars leave `scalar * array` to __rmul__

    def __init__(self, base: Dist, value: bytes, dtype: np.dtype[Any], storage: object) -> None:
        self.mesh = base.mesh
        self.dtype = dtype
        self._base = base  # the layout before any view
        self._value = value
        self._storage = storage

    def _to(self, target: object) -> bytes:
        """Its value as the source of a copy."""
        if not isinstance(target, Array):
            raise TypeError(f"an Array can only be moved to an Array, not {type(target).__name__}")
        if self.dtype is not target.dtype and would_garble(self.dtype, target.dtype):
            return _core.binding_refused(self.dist._value, NO_CONVERSION, 0, 0)
        return self._value

    def _view(self, value: bytes) -> Array:
        return Array(self._base, value, self.dtype, self._storage)

    def _scalar(self, value: complex) -> complex:
        return value if self.dtype.kind == "c" else value.real

    @functools.cached_property
    def dist(self) -> Dist:
        """Its layout."""
        return self._base._derived(member("plait_array", self._value, "dist"))

    @property
    def shape(self) -> Pair:
        """The global rows and columns."""
        return self.dist.shape

    @property
    def traits(self) -> dict[str, Any]:
        """What views have made of it: the fields of C's plait_traits."""
        return unpack("plait_traits", _core.array_traits(self._value))

    def check(self) -> None:
        """Raises the fault that it remembers, if any, on this rank alone."""
        _core.array_check(self._value)

    @property
    def _is_sound(self) -> bool:
        try:
            self.check()
        except Error:
            return False
        return True

    def __repr__(self) -> str:
        return f"<plait.Array {self.dtype} {repr(self.dist).partition(' ')[2]}"

    def _notation(self) -> str:
        return self.dist._notation()

    def __reduce__(self) -> Any:
        raise TypeError("an Array cannot be pickled; see its copy and to_numpy")

    # ---- This rank's entries ----

    @property
    def local(self) -> NDArray[Any]:
        """This rank's share, as a NumPy view that keeps the memory alive."""
        return share_as_numpy(_core.binding_share(self._value, ...), self.dtype, self._storage)

    def at(self, row: int, col: int = 0) -> NDArray[Any] | None:
        """The stored entry as a NumPy view without axes, if this rank holds it."""
        address = _core.at(self._value, row, col)
        if not address:
            return None
        return view_of(address, self.dtype, (), self._storage, None, self.traits["read_only"])

    def fill(self, value: complex) -> None:
        """Sets this rank's entries."""
        would_round = isinstance(value, (int, np.integer)) and abs(int(value)) > 2**53
        if is_opaque(self.dtype) or (would_round and self.dtype == np.int64):
            self.fill_with(lambda row, col: value)
        else:
            _core.fill(self._value, value)

    def fill_with(self, function: Callable[[int, int], Any]) -> None:
        """Sets each of this rank's entries to function(row, col). Using `local` is faster."""
        raised: list[BaseException] = []

        def set_entry(row: int, col: int, address: int, _: object) -> None:
            try:
                if not raised:
                    view_of(address, self.dtype, (), None)[()] = function(row, col)
            except BaseException as error:  # it cannot pass through C
                raised.append(error)

        setter = _SETTER(set_entry)
        _core.fill_with(self._value, ctypes.cast(setter, ctypes.c_void_p).value, None)
        if raised:
            raise raised[0]

    # ---- Views ----

    def __getitem__(self, key: Key) -> Array:
        """A window. Slices have no step, and an integer keeps its axis."""
        if not self._is_sound:  # for the collective call to report, on all ranks
            return self
        (row, col), (rows, cols) = window(key, self.shape)
        return self._view(_core.view(self._value, row, col, rows, cols))

    @property
    def T(self) -> Array:
        """The transpose."""
        return self._view(_core.transposed(self._value))

    @property
    def H(self) -> Array:
        """The conjugate transpose, which can only be read."""
        return self._view(_core.adjoint(self._value))

    def conj(self) -> Array:
        """The complex conjugate, which can only be read."""
        return self._view(_core.conjugated(self._value))

    def triu(self, k: int = 0) -> Array:
        """Only the entries on and above diagonal k. The others are never touched."""
        return self._view(_core.upper(self._value, k))

    def tril(self, k: int = 0) -> Array:
        """Only the entries on and below diagonal k. The others are never touched."""
        return self._view(_core.lower(self._value, k))

    def diagonal(self, offset: int = 0) -> Array:
        """A diagonal, as a vector."""
        return self._view(_core.diagonal(self._value, offset))

    # ---- Collective ----

    def __setitem__(self, key: Key, value: Array | ArrayLike) -> None:
        """Copies an Array, or a number or a whole NumPy array that every rank passes."""
        target = self[key]
        if isinstance(value, Array):
            _core.copy(value._to(target), target._value)
            return
        given = np.asarray(value)
        if given.ndim == 0 and given.dtype.kind in "biufc" and not is_opaque(self.dtype):
            target.fill(given.item())
            return
        if is_opaque(given.dtype) or is_opaque(self.dtype):
            given = given.astype(self.dtype, casting="same_kind")
        if given.ndim < 2 and (given.size, 1) != target.shape:
            given = np.broadcast_to(given, target.shape)
        given = np.require(given, None, ["F" if given.flags.f_contiguous else "C", "A"])
        source = wrap(self.mesh.multiscalar(target.shape), given)
        _core.copy(source._to(target), target._value)

    def to_numpy(self, owners: Pair = (ALL, ALL)) -> NDArray[Any]:
        """Collective. The whole matrix, on all ranks or at one position. Others get 0 x 0."""
        layout = self.mesh.multiscalar(self.shape, owners)
        whole = np.zeros(layout.local_shape, self.dtype, order="F")
        _core.copy(self._value, wrap(layout, whole)._value)
        return whole

    def redistribute(self, dist: Dist, dtype: DTypeLike = None) -> Array:
        """Collective. A copy in another layout."""
        made = zeros(dist, self.dtype if dtype is None else dtype)
        _core.copy(self._to(made), made._value)
        return made

    def astype(self, dtype: DTypeLike) -> Array:
        """Collective. A copy with another type, and with zeros outside a triangle."""
        made = zeros_like(self, dtype)
        _core.copy(self._to(made), made._value)
        return made

    def copy(self) -> Array:
        """Collective. A copy, with zeros outside a triangle."""
        return self.astype(self.dtype)

    def take(self, indices: ArrayLike, axis: int) -> Array:
        """Collective. A new array of the rows (0) or columns (1) that every rank lists."""
        listed = integers(indices)
        shape = (listed.size, self.shape[1]) if axis == 0 else (self.shape[0], listed.size)
        made = zeros(self.mesh.block_cyclic(shape), self.dtype)
        permute(axis, listed, self, made)
        return made

    def find_largest(self) -> Entry:
        """Collective. The entry of largest modulus."""
        found = Entry(**unpack("plait_entry", _core.find_largest(self._value, ...)))
        return found._replace(value=self._scalar(found.value))

    def trace(self) -> complex:
        """Collective. The sum of the diagonal."""
        return self._scalar(_core.trace(self._value, ...))

    def print(self, file: TextIO | None = None) -> None:
        """Collective. The rank at (0, 0) writes it, a row a line."""
        address = _core.binding_print(self._value, ...)
        try:
            (file or sys.stdout).write(ctypes.string_at(address).decode())
        finally:
            _core.binding_free(address)

    def __matmul__(self, other: Array) -> Array:
        return matmul(self, other) if isinstance(other, Array) else NotImplemented

    def _plus(self, alpha: int, other: Array) -> Array:
        if not isinstance(other, Array):
            raise TypeError(f"only an Array can be added to an Array, not {type(other).__name__}")
        _core.add(alpha, other._value, 1, self._value)
        return self

    def __iadd__(self, other: Array) -> Array:
        return self._plus(1, other)

    def __isub__(self, other: Array) -> Array:
        return self._plus(-1, other)

    def __add__(self, other: Array) -> Array:
        return self.astype(np.result_type(self.dtype, getattr(other, "dtype", 0)))._plus(1, other)

    def __sub__(self, other: Array) -> Array:
        return self.astype(np.result_type(self.dtype, getattr(other, "dtype", 0)))._plus(-1, other)

    def __imul__(self, factor: complex) -> Array:
        _core.add(factor, self._value, 0, self._value)
        return self

    def __mul__(self, factor: complex) -> Array:
        made = zeros_like(self, (np.empty(0, self.dtype) * factor).dtype)
        _core.add(factor, self._value, 0, made._value)
        return made

    __rmul__ = __mul__

    def __truediv__(self, divisor: complex) -> Array:
        return self * (1 / divisor)

    def __neg__(self) -> Array:
        return self * -1


def wrap(dist: Dist, local: NDArray[Any]) -> Array:
    """This rank's NumPy array as its share, in place and in either storage order. Local.

    A wrong shape, type or stride is remembered, and the call that uses the result raises it on all
    ranks. A read-only array can only be a source.
    """
    if not isinstance(local, np.ndarray):
        raise TypeError(f"only a NumPy array can be wrapped, not {type(local).__name__}")
    # While a view of it exists, NumPy will not resize the array.
    return Array(dist, _core.binding_wrap(dist._value, memory_of(local)), local.dtype, local[...])


def zeros(dist: Dist, dtype: DTypeLike = np.float64) -> Array:
    """Collective. A new array. Ranks of one machine copy such arrays fastest."""
    element = np.dtype(dtype)
    release_dropped()
    layout = dist._value
    if not type_of(element):
        layout = member("plait_array", wrap(dist, np.empty(0, element))._value, "dist")
    value = _core.array_create(layout, type_of(element), ...)
    storage = Resource(bytearray(value), _core.array_free, plain=True, mesh=dist.mesh)
    return Array(dist, value, element, storage)


def zeros_like(a: Array, dtype: DTypeLike = None) -> Array:
    """Collective. A new array in a's layout, or block-cyclic for tiles and diagonals."""
    dist = a.dist if a.dist.is_grid or not a._is_sound else a.mesh.block_cyclic(a.shape)
    return zeros(dist, a.dtype if dtype is None else dtype)


def permute(axis: int, indices: ArrayLike, src: Array, dst: Array) -> None:
    """Collective. Row (0) or column (1) i of dst becomes number indices[i] of src."""
    along, source, target = choose("axis", axis, AXES), src._to(dst), dst._value
    _core.permute(along, sized("indices", integers(indices), dst.shape[axis]), source, target)


def shares_memory(a: Array, b: Array) -> bool:
    """Local. Whether an entry of a and an entry of b share memory on this rank."""
    return _core.overlap(a._value, b._value)


def common_type(*arrays: Array) -> np.dtype[Any]:
    """The type that NumPy's linear algebra would compute in."""
    return np.result_type(np.float32, *(a.dtype for a in arrays))


def in_type(a: Array, dtype: np.dtype[Any]) -> Array:
    """The array itself, or a copy if it has another type."""
    return a if a.dtype == dtype else a.astype(dtype)


def matmul(a: Array, b: Array, out: Array | None = None) -> Array:
    """Collective. The product a @ b: in `out`, or block-cyclic on a's mesh."""
    dtype = common_type(a, b) if out is None else out.dtype
    left, right = in_type(a, dtype), in_type(b, dtype)
    if out is None:
        out = zeros(a.mesh.block_cyclic((a.shape[0], b.shape[1])), dtype)
    _core.gemm(1, left._value, right._value, 0, out._value)
    return out


def vdot(x: Array, y: Array) -> complex:
    """Collective. The sum of conj(x) * y over all entries."""
    left, right = (in_type(a, common_type(x, y)) for a in (x, y))
    return left._scalar(_core.dot(left.conj()._value, right._value, ...))
