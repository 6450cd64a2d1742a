"""The client, and the two ways to get one."""

import os
import warnings
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from .access import Access
from .api import Methods
from .errors import GraphinfoWarning
from .handover import Handover
from .jobs import Job
from .private_server import PrivateServer
from .requests import Request
from .responses import from_response
from .schema import message
from .submissions import Points, Vary, add_axis, axes_of, method_name
from .transport import Transport

DEFAULT_ADDRESS = "127.0.0.1:50051"


@dataclass(frozen=True)
class Dataset:
    """An array that the server holds."""

    id: str
    shape: tuple[int, ...]
    bytes: int
    last_used: datetime
    needed_by: str | None  # The id of a job.


class Client(Methods):
    """Has a method for each of the server's. Threads may share one."""

    def __init__(
        self, access: Access, timeout: float | None = None, server: PrivateServer | None = None
    ) -> None:
        self._access = access
        self._transport = Transport(access, timeout, Handover(server.folder) if server else None)
        self._close = weakref.finalize(self, _release, self._transport, server)

    @property
    def address(self) -> str:
        return self._transport.address

    def close(self) -> None:
        """Also ends the server of local()."""
        self._close()

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<graphinfo.Client of {self.address}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy, as scikit-learn and joblib make, calls the same server."""
        return Client, (self._access, self._transport.timeout)

    def submit(self, method: str, /, *, name: str = "", request_id: str = "", **fields: Any) -> Job:
        """Runs a method in the background: `submit("entropy", x=x).result()`.

        Submitting again with the same `request_id` returns the same job.
        """
        submission = message("SubmitRequest")(name=name, request_id=request_id)
        return self._submit(submission, Request(method_name(method), fields))

    def sweep(
        self,
        method: str,
        /,
        *,
        vary: Vary | None = None,
        points: Points | None = None,
        repeats: int = 1,
        keep_arrays: bool = False,
        name: str = "",
        request_id: str = "",
        **fields: Any,
    ) -> Job:
        """Runs a method in the background at many points, each `repeats` times.

        `vary={"k": [1, 2], "x.n": [100, 1000]}` gives every combination, and a tuple of fields
        as a key gives them each value together. `points` is instead a list of dicts. An array
        or a graph varies over a list, or a dict by name. Repeat r uses seed + r.
        """
        axes = axes_of(vary, points)
        request = Request(method_name(method), fields, [field for key in axes for field in key])
        submission = message("SubmitRequest")(name=name, request_id=request_id)
        options = {"repeats": repeats, "keep_arrays": keep_arrays, "zip": points is not None}
        request.fill(submission.sweep, options, "")
        for key, values in axes.items():
            add_axis(submission.sweep, request, key, values)
        return self._submit(submission, request)

    def job(self, job_id: str) -> Job:
        return Job(self, self._transport.ask("Jobs", "Get", id=job_id))

    def jobs(self) -> list[Job]:
        """The newest first."""
        return [Job(self, job) for page in self._transport.pages("Jobs") for job in page.jobs]

    def datasets(self) -> list[Dataset]:
        return [
            Dataset(
                info.dataset_id,
                tuple(info.layout.shape),
                int(info.bytes),
                datetime.fromtimestamp(info.use_time).astimezone(),
                info.job_id or None,
            )
            for page in self._transport.pages("Datasets")
            for info in page.datasets
        ]

    def delete_dataset(self, dataset_id: str) -> None:
        self._transport.ask("Datasets", "Delete", dataset_id=dataset_id)

    def _submit(self, submission: Any, request: Request) -> Job:
        def packed() -> Any:
            submission.request.type_url = (
                f"type.googleapis.com/{request.message.DESCRIPTOR.full_name}"
            )
            submission.request.value = request.message.SerializeToString()
            return submission

        tables = list(request.arrays.values())
        return Job(self, self._transport.call("Jobs", "Submit", packed, tables))

    def _call(self, method: str, fields: Mapping[str, Any]) -> Any:
        request = Request(method, {key: v for key, v in fields.items() if key != "self"})
        tables = list(request.arrays.values())
        response = self._transport.call("Estimators", method, lambda: request.message, tables)
        result = from_response(response, self._transport.take)
        result.inputs = {name: table for name, (_, table) in request.arrays.items()}
        for warning in result.warnings:
            warnings.warn(warning.message, GraphinfoWarning, stacklevel=3)
        return result


def _release(transport: Transport, server: PrivateServer | None) -> None:
    transport.close()
    if server is not None:
        server.stop()


def connect(
    address: str | os.PathLike[str] | None = None,
    *,
    token: str | None = None,
    certificate: str | os.PathLike[str] | None = None,
    timeout: float | None = None,
) -> Client:
    """A client of the server at HOST:PORT or unix:PATH, or in a connection file.

    The address defaults to GRAPHINFO_SERVER, and then to 127.0.0.1:50051. The token and the file
    of the certificate default to those of the connection file, to GRAPHINFO_TOKEN and
    GRAPHINFO_CERTIFICATE, or for your own server to those in its state folder. A call or a
    transfer that lasts over `timeout` seconds is cancelled.
    """
    server = os.fspath(address or os.environ.get("GRAPHINFO_SERVER") or DEFAULT_ADDRESS)
    return Client(Access(server, token, os.fspath(certificate or "")), timeout)


def local(
    *,
    program: str | os.PathLike[str] | None = None,
    threads: int | None = None,
    timeout: float | None = None,
) -> Client:
    """A client with a private server, which ends and leaves nothing when the client is closed.

    `program` is the path of graphinfo-server, if it is not on the PATH.
    """
    server = PrivateServer(program, threads)
    return Client(Access(server.address, None, None), timeout, server)
