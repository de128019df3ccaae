"""Errors, element types, C's structs and lists, and the freeing of what C allocated."""

from __future__ import annotations

import collections
import enum
import functools
from typing import TYPE_CHECKING, Any, Callable, Mapping, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core

if TYPE_CHECKING:
    from .mesh import Mesh

_Meaning = TypeVar("_Meaning")
_Self = TypeVar("_Self", bound="Closing")


class Status(enum.IntEnum):
    """The kinds of failure, as in C's plait_status."""

    ARGUMENT = _core.PLAIT_ERR_ARGUMENT
    MISMATCH = _core.PLAIT_ERR_MISMATCH
    MEMORY = _core.PLAIT_ERR_MEMORY
    MPI = _core.PLAIT_ERR_MPI
    NUMERIC = _core.PLAIT_ERR_NUMERIC
    FILE = _core.PLAIT_ERR_FILE


class Error(Exception):
    """A failure. A collective call raises it on all of its ranks."""

    def __init__(self, message: str, status: int = Status.ARGUMENT) -> None:
        super().__init__(message)
        self.status = status
        self._outputs: Any = None


class LinAlgError(Error, np.linalg.LinAlgError):
    """A matrix is singular or not positive definite, or an iteration did not converge."""

    failed_at: int | None = None
    """The first column at fault, where the call tells it."""


def _make_error(message: str, status: int, outputs: Any) -> Error:
    error = (LinAlgError if status == Status.NUMERIC else Error)(message, status)
    error._outputs = outputs
    last = outputs[-1] if isinstance(outputs, tuple) else outputs
    if isinstance(error, LinAlgError) and isinstance(last, int) and last >= 0:
        error.failed_at = last
    return error


_core.set_error_class(_make_error)


def choose(name: str, given: object, meanings: Mapping[Any, _Meaning]) -> _Meaning:
    """What the value of an option stands for."""
    if given not in meanings:
        raise Error(f"{name} is {given!r}, but must be one of {', '.join(map(repr, meanings))}")
    return meanings[given]


ORDERS = {"F": _core.PLAIT_COL_MAJOR, "C": _core.PLAIT_ROW_MAJOR}
AXES = {0: _core.PLAIT_ROWS, 1: _core.PLAIT_COLS}
OPERATIONS = {
    "replace": _core.PLAIT_REPLACE,
    "sum": _core.PLAIT_SUM,
    "prod": _core.PLAIT_PROD,
    "min": _core.PLAIT_MIN,
    "max": _core.PLAIT_MAX,
}

# ---- Element types ----

_TYPES: dict[np.dtype[Any], int] = {
    np.dtype(np.float32): _core.PLAIT_FLOAT,
    np.dtype(np.float64): _core.PLAIT_DOUBLE,
    np.dtype(np.complex64): _core.PLAIT_COMPLEX_FLOAT,
    np.dtype(np.complex128): _core.PLAIT_COMPLEX_DOUBLE,
    np.dtype(np.int32): _core.PLAIT_INT32,
    np.dtype(np.int64): _core.PLAIT_INT64,
    np.dtype(np.uint8): _core.PLAIT_BYTE,
}


def type_of(dtype: np.dtype[Any]) -> int:
    """The plait_type of a dtype. Objects get 0, which every call refuses."""
    return _TYPES.get(dtype) or (0 if dtype.hasobject else _core.opaque(dtype.itemsize))


def is_opaque(dtype: np.dtype[Any]) -> bool:
    """Whether plait only copies such elements, and neither converts nor computes with them."""
    return dtype not in _TYPES


NO_CONVERSION = b"plait cannot convert its dtype to the target's"


def would_garble(source: np.dtype[Any], target: np.dtype[Any]) -> bool:
    """Whether plait would take two different dtypes for the same opaque type."""
    raw = np.dtype((np.void, source.itemsize))
    return source != target and raw not in (source, target) and type_of(source) == type_of(target)


def dtype_of(element: int) -> np.dtype[Any]:
    """The dtype of a plait_type."""
    known = (dtype for dtype, code in _TYPES.items() if code == element)
    return next(known, np.dtype((np.void, _core.type_size(element))))


def memory_of(array: NDArray[Any], source: NDArray[Any] | None = None) -> bytes:
    """The binding_memory of an array, which the caller keeps alive, and may copy `source` to."""
    if (
        source is not None
        and source.dtype != array.dtype
        and would_garble(source.dtype, array.dtype)
    ):
        return _core.memory(array, 0)
    return _core.memory(array, type_of(array.dtype))


class _Window:
    """Memory of C's, in the form that NumPy reads, with what keeps it alive."""

    def __init__(self, interface: dict[str, Any], owner: object) -> None:
        self.__array_interface__ = interface
        self.owner = owner


def view_of(
    address: int,
    dtype: np.dtype[Any],
    shape: tuple[int, ...],
    owner: object,
    strides: tuple[int, ...] | None = None,
    read_only: bool = False,
) -> NDArray[Any]:
    """The memory at an address as a NumPy array, which keeps its owner alive."""
    if 0 in shape:
        return np.empty(shape, dtype)
    interface = {"version": 3, "typestr": f"|V{dtype.itemsize}", "shape": shape, "strides": strides}
    return np.asarray(_Window({**interface, "data": (address, read_only)}, owner)).view(dtype)


def share_as_numpy(memory: bytes, dtype: np.dtype[Any], owner: object) -> NDArray[Any]:
    """The same for a binding_memory."""
    share = unpack("binding_memory", memory)
    shape, strides = (
        tuple(share[name][: share["axes"]].tolist()) for name in ("extents", "strides")
    )
    return view_of(share["data"], dtype, shape, owner, strides, share["read_only"])


# ---- Structs and lists ----


@functools.lru_cache(maxsize=None)
def struct_type(name: str) -> np.dtype[Any]:
    """The public fields of a C struct, where the compiler put them."""
    size, fields = _core.records[name]
    formats = []
    for code, _, length in fields.values():
        element = struct_type(code) if code in _core.records else np.dtype(code)
        formats.append(np.dtype((element, (length,))) if length else element)
    offsets = [offset for _, offset, _ in fields.values()]
    layout: Any = {"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": size}
    return np.dtype(layout)


def unpack(name: str, value: bytes) -> dict[str, Any]:
    """The public fields of a struct. Structs within it become tuples."""
    return dict(zip(_core.records[name][1], np.frombuffer(value, struct_type(name)).item()))


def member(name: str, value: bytes, field: str) -> bytes:
    """A struct within a struct, with its private fields."""
    inner, offset, _ = _core.records[name][1][field]
    return value[offset : offset + _core.records[inner][0]]


def pack(name: str, start: bytes | None = None, /, **fields: Any) -> bytes:
    """A struct with the given fields. The others are those of `start`, or zero."""
    size, known = _core.records[name]
    made = bytearray(start or bytes(size))
    for field, value in fields.items():
        offset = choose("the field", field, known)[1]
        if isinstance(value, bytes):
            made[offset : offset + len(value)] = value
        else:
            np.frombuffer(made, struct_type(name))[field] = value
    return bytes(made)


def integers(values: ArrayLike, dtype: DTypeLike = np.int64) -> NDArray[Any]:
    """A list for C. Numbers too large for the type become its largest, which plait refuses."""
    given = np.ravel(values)
    if given.size and given.dtype.kind not in "iu":
        raise TypeError(f"expected integers, not {given.dtype}")
    if given.size and not np.can_cast(given.dtype, dtype):
        limits: Any = np.iinfo(np.dtype(dtype))
        given = given.clip(max(limits.min, np.iinfo(given.dtype).min), limits.max)
    return np.ascontiguousarray(given, dtype)


def sized(name: str, values: NDArray[Any], length: int) -> NDArray[Any] | None:
    """The list if it has this length. If not, NULL, so that the next call fails on all ranks."""
    return values if _core.binding_has_length(name.encode(), values.size, length) else None


def text(describe: Callable[[Any, object, int], int], subject: object) -> str:
    """The whole text of a call that works like snprintf."""
    room = bytearray(describe(subject, None, 0) + 1)
    describe(subject, room, len(room))
    return room[:-1].decode()


# ---- Freeing ----

_Release = Callable[[Any], None]
_dropped: collections.deque[tuple[_Release, object]] = collections.deque()


def release_dropped() -> None:
    """Frees what the collector found, unless another thread is inside the library."""
    while True:
        try:
            release, handle = _dropped.popleft()
        except IndexError:
            return
        if not _core.call_if_idle(release, handle):
            _dropped.appendleft((release, handle))
            return


class Resource:
    """Something that C allocated.

    The collector runs at other times on each rank, and on any thread. So it only frees plain
    memory, and leaves whatever may involve MPI to the next call that makes a resource.
    """

    def __init__(
        self, handle: Any, release: _Release, plain: bool = False, mesh: Mesh | None = None
    ) -> None:
        self.handle = handle
        self._release = release
        self._plain = plain
        self._mesh = mesh
        release_dropped()

    def free(self) -> None:
        """Frees it now. The handle becomes NULL."""
        handle, self.handle = self.handle, 0
        self._release(handle)

    # The defaults outlive this module's globals when the interpreter exits.
    def __del__(self, try_now: Any = _core.call_if_idle, defer: Any = _dropped.append) -> None:
        # An array may be the last user of a freed mesh, which has communicators.
        plain = self._plain and (self._mesh is None or self._mesh._address != 0)
        if self.handle and not (plain and try_now(self._release, self.handle)):
            defer((self._release, self.handle))


class Closing:
    """Lets `with` free an object at the same point on all ranks."""

    def free(self) -> None:
        """Gives up what the object holds."""
        raise NotImplementedError

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.free()

    def __reduce__(self) -> Any:
        raise TypeError(f"a {type(self).__name__} cannot be pickled or duplicated")
