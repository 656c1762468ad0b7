"""Has the run's fork server take a step, and ends as the step does. Run it by path, with `-S -P`.

Its arguments are those of launch.py, which takes its place if no server listens. It imports
nothing of the package, nor json or pathlib, and so starts in a few hundredths of a second.
"""

import marshal
import os
import signal
import socket
import struct
import sys
from contextlib import suppress

# The variable that holds the server's address.
SERVER = "COTFAITH_FORK_SERVER"


def is_own_user(connection: socket.socket) -> bool:
    """A socket with no file has no permissions, and a login node has many users."""
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    return bool(struct.unpack("iII", credentials)[1] == os.geteuid())


def _hand_over(server: socket.socket) -> int:
    def stop_step(*_: object) -> None:
        with suppress(OSError):
            server.shutdown(socket.SHUT_WR)

    # Snakemake removes a stopped job's files, so this process must not end before the step.
    signal.signal(signal.SIGTERM, stop_step)
    signal.signal(signal.SIGINT, stop_step)
    job = [sys.argv[1:], dict(os.environ), os.getcwd(), os.umask(0)]  # noqa: PTH109
    status = b""
    with suppress(ConnectionError):
        socket.send_fds(server, [b"."], [0, 1, 2])
        server.sendall(marshal.dumps(job))
        status = server.makefile("rb").read()
    if not status:
        print(f"Error: the step '{' '.join(sys.argv[3:])}' was killed.", file=sys.stderr)
    return status[0] if status else 128 + signal.SIGKILL


if __name__ == "__main__":
    with socket.socket(socket.AF_UNIX) as server:
        if server.connect_ex(f"\0{os.environ.get(SERVER)}") == 0 and is_own_user(server):
            sys.exit(_hand_over(server))
    launch = __file__.removesuffix("forked.py") + "launch.py"
    os.execv(sys.executable, [sys.executable, "-P", launch, *sys.argv[1:]])
