"""What the tests of jobs share."""

import time
from pathlib import Path

GAUSSIAN = {"distribution": {"dimensions": 3}}
# Hours of work, in points of milliseconds.
ENDLESS = {"x": {**GAUSSIAN, "n": 3000}, "repeats": 1_000_000}


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.005)
    return found


def workers_of(server):
    lists = Path(f"/proc/{server.process.pid}/task").glob("*/children")
    children = []
    for path in lists:
        try:
            children += path.read_text().split()
        except OSError:  # The thread has ended.
            continue
    return [int(child) for child in children]


def wrapped_worker(folder, before="", after=""):
    """The flag for a worker with shell lines around it. $2 is its folder, and $4 its task."""
    script = folder / "worker.sh"
    run = 'graphinfo-worker "$@"'
    script.write_text(f"#!/bin/bash\n{before}\n{run if after else 'exec ' + run}\n{after}\n")
    script.chmod(0o700)
    return f"--worker={script}"
