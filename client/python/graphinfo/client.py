"""The client, and the two ways to get one."""

import os
import warnings
import weakref
from collections.abc import Mapping
from typing import Any

from .api import Methods
from .errors import GraphinfoError, GraphinfoWarning
from .private_server import PrivateServer
from .requests import Request
from .responses import from_response
from .transport import Transport

DEFAULT_ADDRESS = "127.0.0.1:50051"


class Client(Methods):
    """Has a method for each of the server's. Threads may share one."""

    def __init__(
        self, address: str, timeout: float | None = None, server: PrivateServer | None = None
    ) -> None:
        self._transport = Transport(address, timeout)
        self._close = weakref.finalize(self, _release, self._transport, server)

    @property
    def address(self) -> str:
        return self._transport.address

    def close(self) -> None:
        """Also ends the server of local()."""
        self._close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<graphinfo.Client of {self.address}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy, as scikit-learn and joblib make, calls the same server."""
        return Client, (self.address, self._transport.timeout)

    def _call(self, method: str, fields: Mapping[str, Any]) -> Any:
        if not self._close.alive:
            raise GraphinfoError("the client is closed")
        request = Request(method, {key: v for key, v in fields.items() if key != "self"})
        response = self._transport.call(method, request.message, list(request.arrays.values()))
        result = from_response(response, self._transport.fetch)
        result.inputs = {name: table for name, (_, table) in request.arrays.items()}
        for warning in result.warnings:
            warnings.warn(warning.message, GraphinfoWarning, stacklevel=3)
        return result


def _release(transport: Transport, server: PrivateServer | None) -> None:
    transport.close()
    if server is not None:
        server.stop()


def connect(address: str | None = None, *, timeout: float | None = None) -> Client:
    """A client of the server at HOST:PORT or unix:PATH.

    The address defaults to GRAPHINFO_SERVER, and then to 127.0.0.1:50051. A call or a transfer
    that lasts over `timeout` seconds is cancelled.
    """
    return Client(address or os.environ.get("GRAPHINFO_SERVER") or DEFAULT_ADDRESS, timeout)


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
    return Client(server.address, timeout, server)
