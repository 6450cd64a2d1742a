"""Calls over a gRPC channel, with large arrays moved in chunks."""

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cache
from typing import Any

import grpc
import numpy as np
import xxhash
from numpy.typing import NDArray

from .access import Access
from .arrays import CODES, DTYPES, TEXT, Table, from_message
from .errors import GraphinfoError, ServerUnavailable, from_grpc
from .handover import Handover
from .schema import PACKAGE, message, rpc

CHUNK_BYTES = 1 << 20
# A smaller array is quicker to send again than to store.
UPLOAD_FROM_BYTES = 4 << 20
INLINE_BYTES = 16 << 20
REMEMBERED_UPLOADS = 1000


def _dtype(array: Any) -> np.dtype[Any]:
    return np.dtype(np.uint8) if array.dtype == TEXT else DTYPES[array.dtype or 1]


def _elements(array: Any, data: NDArray[np.uint8]) -> NDArray[Any]:
    if array.dtype == TEXT:
        return np.array(data.tobytes().decode().split("\0")[:-1])
    return data.view(_dtype(array)).reshape(tuple(array.shape))


class Transport:
    def __init__(self, access: Access, timeout: float | None, handover: Handover | None) -> None:
        self._access = access
        self._handover = handover
        self.address = access.target
        self.timeout = timeout
        # A proxy would take loopback too.
        options = [("grpc.enable_http_proxy", 0), ("grpc.max_receive_message_length", 64 << 20)]
        options.append(("grpc.max_reconnect_backoff_ms", 1000))
        if access.secure:
            trust = grpc.ssl_channel_credentials(access.certificate)
            self._channel = grpc.secure_channel(access.target, trust, options)
        else:
            self._channel = grpc.insecure_channel(access.target, options)
        self._closed = False
        self._stub = cache(self._make_stub)
        self._uploads: dict[tuple[Any, ...], str] = {}

    def close(self) -> None:
        self._closed = True
        self._stub.cache_clear()
        self._channel.close()

    def call(
        self, service: str, method: str, request: Callable[[], Any], tables: list[tuple[Any, Table]]
    ) -> Any:
        """Puts each table in the Array message beside it, and then sends request()."""
        try:
            try:
                return self._send(service, method, request, tables)
            except grpc.RpcError as error:
                if error.code() != grpc.StatusCode.NOT_FOUND or not (tables and self._uploads):
                    raise
            self._uploads.clear()  # The server has let a dataset go.
            return self._send(service, method, request, tables)
        except grpc.RpcError as error:
            raise self._error(error) from None

    def ask(self, service: str, method: str, **fields: Any) -> Any:
        request = message(rpc(service, method).input_type.name)(**fields)
        return self.call(service, method, lambda: request, [])

    def pages(self, service: str) -> Iterator[Any]:
        page = self.ask(service, "List")
        yield page
        while page.next_page_token:
            page = self.ask(service, "List", page_token=page.next_page_token)
            yield page

    def read(
        self, service: str, method: str, timeout: float | None, **fields: Any
    ) -> Iterator[Any]:
        request = message(rpc(service, method).input_type.name)(**fields)
        stream = self._stub(service, method, "unary_stream")(request, **self._options(timeout))
        try:
            yield from stream
        except grpc.RpcError as error:
            raise self._error(error) from None
        finally:
            stream.cancel()

    def fetch(self, array: Any) -> NDArray[Any]:
        """The elements of an Array message in a job's result."""
        if not array.dataset_id:
            return from_message(array)
        data = np.empty(math.prod(array.shape) * _dtype(array).itemsize, np.uint8)
        room = data.data
        for chunk in self.read("Datasets", "Download", self.timeout, dataset_id=array.dataset_id):
            piece = chunk.data
            room[: len(piece)] = piece
            room = room[len(piece) :]
        return _elements(array, data)

    def take(self, array: Any) -> NDArray[Any]:
        """Those of one in a method's response, once."""
        if self._handover and array.dataset_id:
            return _elements(array, self._handover.take(array.dataset_id))
        return self.fetch(array)

    def _options(self, timeout: float | None) -> dict[str, Any]:
        metadata = [("graphinfo-arrays", "raw")]
        if self._handover:
            metadata.append(("graphinfo-handover", "files"))
        if token := self._access.token():
            metadata.append(("authorization", f"Bearer {token}"))
        return {"timeout": timeout, "metadata": metadata}

    def _error(self, error: grpc.RpcError) -> GraphinfoError:
        # The user's own server may have started since the call did.
        if (error.details() or "").startswith("this server needs a token") and self._access.token():
            return ServerUnavailable(f"the server at {self.address} has only just started")
        return from_grpc(error, self.address + " by TLS" * self._access.secure)

    def _make_stub(self, service: str, method: str, kind: str) -> Any:
        if self._closed:
            raise GraphinfoError("the client is closed")
        return getattr(self._channel, kind)(
            f"/{PACKAGE}.{service}/{method}",
            lambda request: request.SerializeToString(),
            message(rpc(service, method).output_type.name).FromString,
        )

    def _send(
        self, service: str, method: str, request: Callable[[], Any], tables: list[tuple[Any, Table]]
    ) -> Any:
        stub = self._stub(service, method, "unary_unary")
        room = INLINE_BYTES
        with ExitStack() as loan:
            for array, table in tables:
                # A job needs its arrays for longer.
                if (
                    service == "Estimators"
                    and self._handover
                    and self._handover.suits(table.values)
                ):
                    array.dataset_id = self._handover.lend(table.values, loan)
                elif table.values.nbytes < min(UPLOAD_FROM_BYTES, room):
                    array.raw = table.values.tobytes()
                    room -= table.values.nbytes
                else:
                    array.dataset_id = self._dataset(table.values)
            return stub(request(), **self._options(self.timeout))

    def _dataset(self, values: NDArray[Any]) -> str:
        """By content, so that an array changed in place is sent again."""
        data = values.reshape(-1).view(np.uint8).data
        key = values.shape, values.dtype, xxhash.xxh3_128_digest(data)
        if known := self._uploads.get(key):
            return known

        def chunks() -> Iterator[Any]:
            chunk = message("Chunk")
            yield chunk(layout={"shape": values.shape, "dtype": CODES[values.dtype]})
            for at in range(0, len(data), CHUNK_BYTES):
                yield chunk(data=bytes(data[at : at + CHUNK_BYTES]))

        reply = self._stub("Datasets", "Upload", "stream_unary")(
            chunks(), **self._options(self.timeout)
        )
        if len(self._uploads) >= REMEMBERED_UPLOADS:
            self._uploads.clear()
        self._uploads[key] = reply.dataset_id
        return str(reply.dataset_id)
