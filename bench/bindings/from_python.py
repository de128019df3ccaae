"""Python's part in languages.c."""

import numpy as np

import plait

MESH = plait.Mesh()


def set_up(length, blocks, style, *buffers):
    """The call to time."""
    old, new = (MESH.block_cyclic((length, length), block) for block in blocks)
    x, y = (
        np.frombuffer(buffer).reshape(dist.local_shape, order="F")
        for buffer, dist in zip(buffers, (old, new))
    )
    source, target = plait.wrap(old, x), plait.wrap(new, y)
    plan = plait.plan_copy(source, target)
    return [
        plan.run,
        lambda: plait.copy(source, target),
        lambda: plait.copy(plait.wrap(old, x), plait.wrap(new, y)),
    ][style]
