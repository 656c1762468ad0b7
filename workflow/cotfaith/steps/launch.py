"""Starts a step, or the fork server, with this copy of the package. Run it by path, with `-P`.

A job in a conda environment must run the controller's code, but none of its other packages, so
the folder above the package cannot go on the module path.
"""

import importlib.util
import sys
from pathlib import Path

if __name__ == "__main__":
    spec = importlib.util.spec_from_file_location(
        "cotfaith", Path(__file__).resolve().parents[1] / "__init__.py"
    )
    assert spec and spec.loader
    sys.modules["cotfaith"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["cotfaith"])

    from cotfaith.steps.fork_server import serve
    from cotfaith.steps.main import main

    sys.exit(serve(*sys.argv[2:]) if sys.argv[1] == "serve" else main(*sys.argv[1:]))
