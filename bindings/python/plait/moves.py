"""Moving data between layouts: at once, in batches and as plans. All calls are collective.

Source and target have equal shapes and any layouts. They may overlap, and differ in type.
"""

from __future__ import annotations

import ctypes
from typing import Any, Collection, Iterable, Mapping, NamedTuple

from . import _core
from ._base import OPERATIONS, Closing, Resource, Status, choose, pack, text, unpack
from .array import Array


def copy(src: Array, dst: Array) -> None:
    """dst = src."""
    _core.copy(src._to(dst), dst._value)


def add(alpha: complex, src: Array, beta: complex, dst: Array) -> None:
    """dst = alpha * src + beta * dst."""
    _core.add(alpha, src._to(dst), beta, dst._value)


def reduce(src: Array, op: str, dst: Array) -> None:
    """dst = the "sum", "prod", "min" or "max" of the duplicates of src."""
    _core.reduce(src._to(dst), choose("op", op, OPERATIONS), dst._value)


def reduce_add(alpha: complex, src: Array, beta: complex, dst: Array) -> None:
    """dst = alpha * (the sum of the duplicates of src) + beta * dst."""
    _core.reduce_add(alpha, src._to(dst), beta, dst._value)


class Move(NamedTuple):
    """One move of a batch: dst = alpha * op(the duplicates of src) + beta * dst."""

    src: Array
    dst: Array
    alpha: complex = 1
    beta: complex = 0
    op: str = "replace"


def _packed(moves: list[Move]) -> bytes:
    return b"".join(
        pack(
            "plait_move",
            src=move.src._to(move.dst),
            dst=move.dst._value,
            alpha=move.alpha,
            beta=move.beta,
            op=choose("op", move.op, OPERATIONS),
        )
        for move in moves
    )


def batch(moves: Iterable[Move]) -> None:
    """Makes several moves as one exchange. All sources are read as they were before."""
    listed = list(moves)
    _core.batch(len(listed), _packed(listed))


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
        _core.wait(self._resource.handle)
        _started.discard(self)

    def bind(self, src: Array, dst: Array) -> None:
        """Lets it use other arrays with the same layouts, types and views."""
        _core.plan_bind(self._resource.handle, src._to(dst), dst._value)
        self._operands = src, dst

    def bind_batch(self, moves: Iterable[Move]) -> None:
        """As bind, for a batch. The factors may change too, except to or from 0."""
        listed = list(moves)
        _core.plan_bind_batch(self._resource.handle, len(listed), _packed(listed))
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


def plan_copy(src: Array, dst: Array) -> Plan:
    """The plan of a copy."""
    return Plan(_core.plan_copy(src._to(dst), dst._value, ...), (src, dst))


def plan_add(alpha: complex, src: Array, beta: complex, dst: Array) -> Plan:
    """The plan of an add."""
    return Plan(_core.plan_add(alpha, src._to(dst), beta, dst._value, ...), (src, dst))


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
    return Plan(_core.plan_batch(len(listed), _packed(listed), ...), listed)


def agree(
    call: str,
    operands: Mapping[str, Array],
    values: Mapping[str, float] | None = None,
    written: Collection[str] = (),
    problem: str | None = None,
) -> bool:
    """Checks a routine of your own as plait checks its own, and tells if the caller takes part.

    It raises on all ranks if an operand is faulty on any, if they differ in their arguments, or if
    any states a problem.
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
    taking_part: bool = _core.agree(
        call.encode(), len(operands), arrays, len(values), numbers, verdict, ...
    )
    return taking_part
