"""One step's work on all the cores that its job was given.

Workers are forked, so they share what the step has loaded, and only results are pickled. The
standard library's pools would not do: they finish running tasks before they stop, and can hang when
a worker is killed.
"""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from multiprocessing.connection import Connection, wait
from typing import Any, NoReturn, TypeVar, cast

from cotfaith.errors import UserError

T = TypeVar("T")
R = TypeVar("R")

# More would wait for their parent, which writes the results, and each needs memory of its own.
MOST_WORKERS = 8
# How many results each worker may be ahead of their reader.
_AHEAD = 4


def cores() -> int:
    """Snakemake sets this variable to the threads of each job."""
    given = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(given)) if given.isdecimal() else 1


def _end_with_parent() -> NoReturn:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _serve(function: Callable[[T], R], tasks: Sequence[T], line: Connection) -> NoReturn:
    """Answers a task's number with its result in a list, or with an empty list if it fails."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.freeze()  # the collector writes to each object that it visits, which would copy it
    while True:
        task = tasks[line.recv()]
        try:
            line.send([function(task)])
        except (Exception, SystemExit):
            line.send([])


def _start(function: Callable[[T], R], tasks: Sequence[T], stack: ExitStack) -> Connection:
    ours, theirs = multiprocessing.Pipe()
    context = multiprocessing.get_context("fork")
    worker = context.Process(target=_serve, args=(function, tasks, theirs), daemon=True)
    worker.start()
    theirs.close()
    for ending in (ours.close, worker.join, worker.kill):
        stack.callback(ending)
    return ours


def _answers(idle: list[Connection], tasks: int) -> Iterator[list[Any]]:
    busy: dict[Connection, int] = {}
    done: dict[int, list[Any]] = {}
    begun, ahead = 0, _AHEAD * len(idle)
    try:
        for index in range(tasks):
            while True:
                while idle and begun < min(tasks, index + ahead):
                    idle[-1].send(begun)
                    busy[idle.pop()] = begun
                    begun += 1
                if index in done:
                    break
                for line in cast(list[Connection], wait(list(busy))):
                    done[busy.pop(line)] = line.recv()
                    idle.append(line)
            yield done.pop(index)
    except (EOFError, OSError):
        raise UserError(
            "a process of this step was killed, probably for lack of memory. Run with fewer cores"
        ) from None


def in_parallel(function: Callable[[T], R], tasks: Sequence[T], pays: bool = True) -> Iterator[R]:
    """As `map`. `pays` says that there is enough work to start workers for.

    What `function` changes in a worker is lost. A task that fails there is done again here, so that
    its error reads as it would with one core.
    """
    count = min(cores(), len(tasks), MOST_WORKERS)
    if count < 2 or not pays:
        yield from map(function, tasks)
        return
    with ExitStack() as stack:
        lines = [_start(function, tasks, stack) for _ in range(count)]
        for task, answer in zip(tasks, _answers(lines, len(tasks)), strict=True):
            yield answer.pop() if answer else function(task)
