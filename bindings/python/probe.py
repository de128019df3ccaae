"""Answers configure's questions about the Python that runs it.

probe.py openmpi|mpich   fails with a reason unless the package can be built for it, on that MPI
probe.py headers         prints the directory of Python.h
probe.py libs            prints the linker's options for a program that embeds it
probe.py site PREFIX     prints the directory for packages, relative to the prefix
"""

import importlib
import os
import site
import sys
import sysconfig


def check(family: str) -> None:
    """Exits with the first thing that this Python lacks."""
    if sys.version_info < (3, 9):
        sys.exit(f"{sys.executable} is older than 3.9")
    if not os.path.exists(os.path.join(sysconfig.get_path("include"), "Python.h")):
        sys.exit(f"{sys.executable} has no headers")
    importlib.import_module("numpy.typing")
    importlib.import_module("mpi4py").rc.initialize = False
    vendor = importlib.import_module("mpi4py.MPI").get_vendor()[0]
    if (vendor == "Open MPI") != (family == "openmpi"):
        sys.exit(f"the mpi4py of {sys.executable} is for {vendor}")


def site_directory(prefix: str) -> str:
    """One that this Python searches, if the prefix has one."""
    for directory in [*site.getsitepackages(), site.getusersitepackages()]:
        relative = os.path.relpath(directory, prefix)
        if relative.startswith("lib"):
            return relative
    return f"lib/python{sysconfig.get_python_version()}/site-packages"


if sys.argv[1] == "headers":
    print(sysconfig.get_path("include"))
elif sys.argv[1] == "libs":
    folder, version, needed = sysconfig.get_config_vars("LIBDIR", "LDVERSION", "LIBS")
    print(f"-L{folder} -R{folder} -lpython{version} {needed}")
elif sys.argv[1] == "site":
    print(site_directory(sys.argv[2]))
else:
    check(sys.argv[1])
