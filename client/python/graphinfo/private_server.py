"""A server of one's own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from .errors import ServerUnavailable

PROGRAM = "graphinfo-server"
HOW_TO_GET_IT = (
    f"graphinfo.local() needs the program {PROGRAM}, which is not on the PATH. Build it with "
    "`./dev build` in a checkout of graphinfo, and add its build/bin to the PATH or pass "
    "local(program=...). To use a server that is already running, call graphinfo.connect(address)."
)


class PrivateServer:
    """It ends, and removes its folder, once its standard input closes: even if we are killed."""

    def __init__(self, program: str | os.PathLike[str] | None, threads: int | None) -> None:
        # A notebook's PATH often lacks the programs of its own environment.
        places = os.pathsep.join([os.environ.get("PATH", ""), os.path.dirname(sys.executable)])
        found = shutil.which(os.fspath(program or PROGRAM), path=places)
        if found is None:
            raise ServerUnavailable(f"cannot run {program}" if program else HOW_TO_GET_IT)
        command = [found, "--private", *([] if threads is None else ["--threads", str(threads)])]
        # In a session of its own, so that Ctrl-C ends a call and not the server.
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )
        assert self._process.stdout is not None
        with self._process.stdout as output:
            self.address = os.fsdecode(output.readline()).removeprefix("listening on ").strip()
        self.folder = Path(self.address.removeprefix("unix:")).parent
        self._owner = os.getpid()
        if not self.address:
            self.stop()
            raise ServerUnavailable(f"{found} did not start; its message is on standard error")

    def stop(self) -> None:
        if os.getpid() != self._owner:
            return
        # A forked child may hold the pipe open.
        self._process.terminate()
        assert self._process.stdin is not None
        self._process.stdin.close()
        self._process.wait()
