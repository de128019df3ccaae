"""Moves distributed vectors and matrices between layouts on a mesh of MPI ranks.

Make a Mesh, describe layouts with its methods, and give them storage with wrap or zeros. Then
copy between them, or compute with `@` and plait.linalg. A collective call that is wrong on any
rank raises Error on all of them.
"""

from . import _core, blas, factor, linalg, spectral
from ._base import Error, LinAlgError, Status
from .array import Array, matmul, permute, shares_memory, vdot, wrap, zeros, zeros_like
from .assembly import SKIP, Assembly
from .creation import eye, from_numpy, full, ones, share_array, wrap_tiles
from .dist import ALL, Axis, Dist, cyclic, cyclic_from, relabel, whole
from .files import inspect, load, read_at, save, write_at
from .ghosts import GhostPlan, plan_ghosts
from .maps import Map, MapPlan
from .mesh import Mesh, share_dist
from .messages import alltoall, alltoall_allocate, alltoall_up_to, exchange
from .moves import Move, Plan, add, agree, batch, copy, reduce, reduce_add
from .moves import plan_add, plan_batch, plan_copy, plan_reduce, plan_reduce_add
from .tensors import Boxes, Tensor

__version__ = _core.version()

__all__ = [
    "ALL",
    "Array",
    "Assembly",
    "Axis",
    "Boxes",
    "Dist",
    "Error",
    "GhostPlan",
    "LinAlgError",
    "Map",
    "MapPlan",
    "Mesh",
    "Move",
    "Plan",
    "SKIP",
    "Status",
    "Tensor",
    "add",
    "agree",
    "alltoall",
    "alltoall_allocate",
    "alltoall_up_to",
    "batch",
    "blas",
    "copy",
    "cyclic",
    "cyclic_from",
    "exchange",
    "eye",
    "factor",
    "from_numpy",
    "full",
    "inspect",
    "linalg",
    "load",
    "matmul",
    "ones",
    "permute",
    "plan_add",
    "plan_batch",
    "plan_copy",
    "plan_ghosts",
    "plan_reduce",
    "plan_reduce_add",
    "read_at",
    "reduce",
    "reduce_add",
    "relabel",
    "save",
    "share_array",
    "share_dist",
    "shares_memory",
    "spectral",
    "vdot",
    "whole",
    "wrap",
    "wrap_tiles",
    "write_at",
    "zeros",
    "zeros_like",
]
