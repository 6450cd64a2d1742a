"""Calls over a gRPC channel, with large arrays moved in chunks."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import grpc
import numpy as np
import xxhash
from numpy.typing import NDArray

from .arrays import CODES, DTYPES, Table, from_message
from .errors import from_grpc
from .schema import PACKAGE, message

CHUNK_BYTES = 1 << 20
# A smaller array is quicker to send again than to store.
UPLOAD_FROM_BYTES = 4 << 20
REMEMBERED_UPLOADS = 1000


class Transport:
    def __init__(self, address: str, timeout: float | None) -> None:
        self.address = address
        self.timeout = timeout
        # A proxy would take loopback too.
        options = [("grpc.enable_http_proxy", 0), ("grpc.max_receive_message_length", 64 << 20)]
        self._channel = grpc.insecure_channel(address, options)
        self._stub = cache(self._make_stub)
        self._uploads: dict[tuple[Any, ...], str] = {}

    def close(self) -> None:
        self._channel.close()

    def call(self, method: str, request: Any, tables: list[tuple[Any, Table]]) -> Any:
        """Each table is for the Array message beside it, within the request."""
        try:
            try:
                return self._send(method, request, tables)
            except grpc.RpcError as error:
                if error.code() != grpc.StatusCode.NOT_FOUND or not self._uploads:
                    raise
            self._uploads.clear()  # The server has let a dataset go.
            return self._send(method, request, tables)
        except grpc.RpcError as error:
            raise from_grpc(error, self.address) from None

    def fetch(self, array: Any) -> NDArray[Any]:
        """The elements of an Array message in a response."""
        if not array.dataset_id:
            return from_message(array)
        request = message("DownloadRequest")(dataset_id=array.dataset_id)
        values = np.empty(tuple(array.shape), DTYPES[array.dtype or 1])
        room = values.reshape(-1).view(np.uint8).data
        chunks = self._stub("Datasets", "Download", "Chunk")(request, timeout=self.timeout)
        try:
            for chunk in chunks:
                data = chunk.data
                room[: len(data)] = data
                room = room[len(data) :]
        except grpc.RpcError as error:
            raise from_grpc(error, self.address) from None
        finally:
            chunks.cancel()
        return values

    def _make_stub(self, service: str, method: str, reply: str) -> Any:
        kinds = {"Upload": "stream_unary", "Download": "unary_stream"}
        return getattr(self._channel, kinds.get(method, "unary_unary"))(
            f"/{PACKAGE}.{service}/{method}",
            lambda request: request.SerializeToString(),
            message(reply).FromString,
        )

    def _send(self, method: str, request: Any, tables: list[tuple[Any, Table]]) -> Any:
        for array, table in tables:
            if table.values.nbytes < UPLOAD_FROM_BYTES:
                array.raw = table.values.tobytes()
            else:
                array.dataset_id = self._dataset(table.values)
        stub = self._stub("Estimators", method, f"{method}Response")
        return stub(request, timeout=self.timeout, metadata=[("graphinfo-arrays", "raw")])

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

        reply = self._stub("Datasets", "Upload", "UploadResponse")(chunks(), timeout=self.timeout)
        if len(self._uploads) >= REMEMBERED_UPLOADS:
            self._uploads.clear()
        self._uploads[key] = reply.dataset_id
        return str(reply.dataset_id)
