"""Pictures of layouts, for notebooks. The plait command draws them."""

from __future__ import annotations

import os
import shutil
import subprocess

from . import _core
from ._base import Error


class Drawable:
    """Something with a layout that the library can put into words."""

    def _notation(self) -> str:
        raise NotImplementedError

    def svg(self) -> str:
        """A picture of who holds what. It needs no other rank."""
        notation = self._notation()
        command = shutil.which("plait", path=os.pathsep.join([_core.bindir, *os.get_exec_path()]))
        if command is None:
            raise Error(f"the plait command is neither in {_core.bindir} nor on the PATH")
        try:
            drawn = subprocess.run([command, "show", "--svg", notation], capture_output=True)
        except OSError as error:
            raise Error(f"the layout cannot be drawn: {error.strerror}") from error
        if drawn.returncode != 0:
            raise Error(drawn.stderr.decode(errors="replace").strip())
        return drawn.stdout.decode()

    def _repr_svg_(self) -> str | None:
        try:
            return self.svg()
        except Error:
            return None
