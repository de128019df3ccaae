"""Exchanges of plain messages, for data that has no layout. All are collective over comm."""

from __future__ import annotations

from typing import Any, Mapping

import numpy as np
from mpi4py import MPI
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._base import Resource, integers, memory_of, pack, struct_type, unpack, view_of


def exchange(
    comm: MPI.Comm, messages: Mapping[int, NDArray[Any] | bytes], dtype: DTypeLike = np.uint8
) -> dict[int, NDArray[Any]]:
    """Sends each message to its rank, and gives those that arrived, by sender, as flat arrays."""
    contents = [
        np.frombuffer(data if isinstance(data, bytes) else np.ravel(data).view(np.uint8), np.uint8)
        for data in messages.values()
    ]
    listed = np.zeros(len(contents), struct_type("plait_message"))
    listed["rank"] = integers(list(messages), np.intc)
    listed["bytes"] = [data.size for data in contents]
    listed["data"] = [data.ctypes.data for data in contents]

    mail = _core.exchange(comm.py2f(), listed.size, listed, ...)
    owner = Resource(bytearray(mail), _core.mail_free, plain=True)
    fields = unpack("plait_mail", mail)
    arrived = view_of(fields["messages"], listed.dtype, (fields["count"],), owner)
    return {
        sender: view_of(address, np.dtype(np.uint8), (size,), owner).view(dtype)
        for sender, size, address in arrived[["rank", "bytes", "data"]].tolist()
    }


class _Parts:
    """One side of an all-to-all, as C takes it, with the lists that this points to."""

    def __init__(
        self,
        data: NDArray[Any],
        counts: ArrayLike,
        offsets: ArrayLike | None,
        source: NDArray[Any] | None = None,
    ) -> None:
        self.counts = integers(counts)
        self.offsets = integers([] if offsets is None else offsets)
        self.value = pack(
            "binding_parts",
            memory=memory_of(data.T, source),
            counts=self.counts.ctypes.data,
            counts_length=self.counts.size,
            offsets=0 if offsets is None else self.offsets.ctypes.data,
            offsets_length=self.offsets.size,
        )


def alltoall(
    comm: MPI.Comm,
    send: NDArray[Any],
    send_counts: ArrayLike,
    receive: NDArray[Any],
    receive_counts: ArrayLike,
    send_offsets: ArrayLike | None = None,
    receive_offsets: ArrayLike | None = None,
) -> None:
    """Rank r gets send_counts[r] elements. Without offsets, the parts follow each other."""
    sent = _Parts(send, send_counts, send_offsets)
    received = _Parts(receive, receive_counts, receive_offsets, send)
    _core.binding_alltoall(comm.py2f(), sent.value, received.value, None)


def alltoall_up_to(
    comm: MPI.Comm,
    send: NDArray[Any],
    send_counts: ArrayLike,
    receive: NDArray[Any],
    receive_limits: ArrayLike,
    send_offsets: ArrayLike | None = None,
    receive_offsets: ArrayLike | None = None,
) -> NDArray[np.int64]:
    """As alltoall, but each rank's region may have room to spare. Gives the counts that came."""
    sent = _Parts(send, send_counts, send_offsets)
    received = _Parts(receive, receive_limits, receive_offsets, send)
    counts = np.zeros_like(received.counts)
    _core.binding_alltoall(comm.py2f(), sent.value, received.value, counts)
    return counts


def alltoall_allocate(
    comm: MPI.Comm,
    send: NDArray[Any],
    send_counts: ArrayLike,
    send_offsets: ArrayLike | None = None,
) -> tuple[NDArray[Any], NDArray[np.int64]]:
    """As alltoall, but works out the receive side. Gives what arrived, and each rank's count."""
    sent = _Parts(send, send_counts, send_offsets)
    counts = np.zeros_like(sent.counts)
    address, total = _core.binding_alltoall_allocate(comm.py2f(), sent.value, ..., counts, ...)
    owner = Resource(address, _core.binding_free, plain=True)
    return view_of(address, send.dtype, (total,), owner), counts
