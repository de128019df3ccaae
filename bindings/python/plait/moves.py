"""Moving data between layouts: at once, in batches and as plans. All calls are collective.

Source and target have equal shapes and any layouts. They may overlap, and differ in type. Both are
arrays, or both are tensors, which have no duplicates to reduce.
"""

from __future__ import annotations

import ctypes
from typing import Any, Collection, Iterable, Mapping, NamedTuple, Union

from . import _core
from ._base import OPERATIONS, Closing, Resource, Status, choose, pack, text, unpack
from .array import Array
from .tensors import Tensor

Operand = Union[Array, Tensor]


def copy(src: Operand, dst: Operand) -> None:
    """dst = src."""
    (_core.copy if isinstance(src, Array) else _core.tensor_copy)(src._to(dst), dst._value)


def add(alpha: complex, src: Operand, beta: complex, dst: Operand) -> None:
    """dst = alpha * src + beta * dst."""
    make = _core.add if isinstance(src, Array) else _core.tensor_add
    make(alpha, src._to(dst), beta, dst._value)


def reduce(src: Array, op: str, dst: Array) -> None:
    """dst = the "sum", "prod", "min" or "max" of the duplicates of src."""
    _core.reduce(src._to(dst), choose("op", op, OPERATIONS), dst._value)


def reduce_add(alpha: complex, src: Array, beta: complex, dst: Array) -> None:
    """dst = alpha * (the sum of the duplicates of src) + beta * dst."""
    _core.reduce_add(alpha, src._to(dst), beta, dst._value)


class Move(NamedTuple):
    """One move of a batch: dst = alpha * op(the duplicates of src) + beta * dst."""

    src: Operand
    dst: Operand
    alpha: complex = 1
    beta: complex = 0
    op: str = "replace"


def _of_tensors(moves: list[Move]) -> bool:
    kinds = {isinstance(move.src, Tensor) for move in moves}
    if len(kinds) > 1:
        raise TypeError("a batch moves arrays or tensors, but not both")
    return kinds == {True}


def _pack(move: Move) -> bytes:
    src, dst, alpha, beta = move.src._to(move.dst), move.dst._value, move.alpha, move.beta
    if isinstance(move.src, Tensor):
        return choose("op", move.op, {"replace": _core.tensor_move_add(alpha, src, beta, dst)})
    operation = choose("op", move.op, OPERATIONS)
    return pack("plait_move", _core.move_add(alpha, src, beta, dst), op=operation)


def _packed(moves: list[Move]) -> bytes:
    return b"".join(map(_pack, moves))


def batch(moves: Iterable[Move]) -> None:
    """Makes several moves as one exchange. All sources are read as they were before."""
    listed = list(moves)
    (_core.tensor_batch if _of_tensors(listed) else _core.batch)(len(listed), _packed(listed))


# Other ranks may read a started plan's source, and freeing it would wait for them. So the
# collector must not find it.
_started: set[Plan] = set()


class Plan(Closing):
    """A move that is worked out once and run often. It keeps its arrays alive."""

    def __init__(self, address: int, operands: object) -> None:
        self._resource = Resource(address, _core.plan_free)
        self._operands = operands

    def run(self) -> None:
        """Runs it to its end."""
        _core.run(self._resource.handle)

    def start(self) -> None:
        """Starts it, and waits for nobody. Leave its arrays alone until it is complete."""
        _core.start(self._resource.handle)
        _started.add(self)

    def test(self) -> bool:
        """Makes progress, and tells whether it is complete."""
        done: bool = _core.test(self._resource.handle, ...)
        if done:
            _started.discard(self)
        return done

    def wait(self) -> None:
        """Completes it."""
        try:
            _core.wait(self._resource.handle)
        finally:
            _started.discard(self)

    def bind(self, src: Operand, dst: Operand) -> None:
        """Lets it use other arrays with the same layouts, types and views."""
        bind = _core.plan_bind if isinstance(src, Array) else _core.plan_bind_tensors
        bind(self._resource.handle, src._to(dst), dst._value)
        self._operands = src, dst

    def bind_batch(self, moves: Iterable[Move]) -> None:
        """As bind, for a batch. The factors may change too, except to or from 0."""
        listed = list(moves)
        bind = _core.plan_bind_tensor_batch if _of_tensors(listed) else _core.plan_bind_batch
        bind(self._resource.handle, len(listed), _packed(listed))
        self._operands = listed

    @property
    def info(self) -> dict[str, Any]:
        """Local. This rank's figures: the fields of C's plait_plan_info."""
        figures = unpack("plait_plan_info", _core.plan_get_info(self._resource.handle, ...))
        return {**figures, "route": ctypes.string_at(figures["route"]).decode()}

    def __repr__(self) -> str:
        handle = self._resource.handle
        return f"<plait.Plan {text(_core.plan_describe, handle) if handle else 'freed'}>"

    def free(self) -> None:
        """Completes it if it is started, and frees it."""
        if self in _started:
            self.wait()
        self._resource.free()
        self._operands = None


def plan_copy(src: Operand, dst: Operand) -> Plan:
    """The plan of a copy."""
    make = _core.plan_copy if isinstance(src, Array) else _core.plan_tensor_copy
    return Plan(make(src._to(dst), dst._value, ...), (src, dst))


def plan_add(alpha: complex, src: Operand, beta: complex, dst: Operand) -> Plan:
    """The plan of an add."""
    make = _core.plan_add if isinstance(src, Array) else _core.plan_tensor_add
    return Plan(make(alpha, src._to(dst), beta, dst._value, ...), (src, dst))


def plan_reduce(src: Array, op: str, dst: Array) -> Plan:
    """The plan of a reduce."""
    operation = choose("op", op, OPERATIONS)
    return Plan(_core.plan_reduce(src._to(dst), operation, dst._value, ...), (src, dst))


def plan_reduce_add(alpha: complex, src: Array, beta: complex, dst: Array) -> Plan:
    """The plan of a reduce_add."""
    return Plan(_core.plan_reduce_add(alpha, src._to(dst), beta, dst._value, ...), (src, dst))


def plan_batch(moves: Iterable[Move]) -> Plan:
    """The plan of a batch."""
    listed = list(moves)
    make = _core.plan_tensor_batch if _of_tensors(listed) else _core.plan_batch
    return Plan(make(len(listed), _packed(listed), ...), listed)


def agree(
    call: str,
    operands: Mapping[str, Array],
    values: Mapping[str, float] | None = None,
    written: Collection[str] = (),
    problem: str | None = None,
    moves: Iterable[Move] = (),
) -> None:
    """Checks a routine of your own as plait checks its own.

    It raises on all ranks if an operand is faulty on any, if they differ in their arguments, or if
    any states a problem. If they agree, they make the moves in the same messages.
    """
    values = values or {}
    names = {name: ctypes.create_string_buffer(name.encode()) for name in [*operands, *values]}
    arrays = b"".join(
        pack(
            "plait_operand",
            name=ctypes.addressof(names[name]),
            array=a._value,
            written=name in written,
        )
        for name, a in operands.items()
    )
    numbers = b"".join(
        pack("plait_value", name=ctypes.addressof(names[name]), value=value)
        for name, value in values.items()
    )
    if problem is not None:
        _core.binding_set_error(problem.encode())
    verdict = _core.PLAIT_OK if problem is None else Status.ARGUMENT
    listed = list(moves)
    if _of_tensors(listed):
        raise TypeError("an agreement can only carry moves of arrays")
    common = call.encode(), len(operands), arrays, len(values), numbers, verdict
    if listed:
        _core.agree_and_batch(*common, len(listed), _packed(listed))
    else:
        _core.agree(*common, None)
