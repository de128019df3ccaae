"""Plans that fill the ghost cells around each rank's box, or add them onto their owners."""

from __future__ import annotations

from typing import Iterable

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._base import Error
from .moves import Plan
from .tensors import Tensor, per_axis


def _listed(fields: Tensor | Iterable[Tensor]) -> tuple[list[Tensor], bytes]:
    listed = [fields] if isinstance(fields, Tensor) else list(fields)
    if not listed or not all(isinstance(field, Tensor) for field in listed):
        raise Error("ghost cells need one Tensor or more")
    return listed, b"".join(field._value for field in listed)


class GhostPlan(Plan):
    """The plan of an exchange of ghost cells."""

    def bind_ghosts(self, fields: Tensor | Iterable[Tensor]) -> None:
        """Lets it use other fields with the same boxes and types."""
        listed, values = _listed(fields)
        _core.plan_bind_ghosts(self._resource.handle, len(listed), values)
        self._operands = listed


def plan_ghosts(
    fields: Tensor | Iterable[Tensor],
    widths: ArrayLike,
    periodic: ArrayLike = False,
    corners: bool = False,
    reverse: bool = False,
) -> GhostPlan:
    """Collective. The plan fills widths[k] layers on both sides of axis k, in each field.

    Without `corners`, it fills only those that are outside the box along one axis. In `reverse`,
    it adds each ghost onto the entry that it stands for.
    """
    listed, values = _listed(fields)
    # A faulty field has no axes, and is left for the library to refuse on all ranks.
    axes = listed[0].ndim
    layers = per_axis("widths", widths, axes) if axes else None
    flags = per_axis("periodic", np.asarray(periodic, int), axes).astype(bool) if axes else None
    make = _core.plan_ghosts_reverse if reverse else _core.plan_ghosts_batch
    return GhostPlan(make(len(listed), values, layers, flags, corners, ...), listed)
