"""run.py [PATTERN]: runs the functions named test_* in the files named so, on every rank."""

import fnmatch
import importlib
import pathlib
import sys
import traceback

from support import RANK, WORLD


def say(line):
    if RANK == 0:
        print(line, flush=True)


count = 0
for path in sorted(pathlib.Path(__file__).parent.glob("test_*.py")):
    for name, test in vars(importlib.import_module(path.stem)).items():
        if name.startswith("test_") and fnmatch.fnmatch(name, f"*{''.join(sys.argv[1:])}*"):
            say(f"[ RUN      ] {name}")
            try:
                test()
            except BaseException:
                print(f"rank {RANK}: {traceback.format_exc()}[  FAILED  ] {name}", flush=True)
                WORLD.Abort(1)
            WORLD.Barrier()
            say(f"[       OK ] {name}")
            count += 1
sys.exit(0 if count else "no test matches")
