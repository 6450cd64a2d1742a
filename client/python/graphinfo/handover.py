"""Arrays to and from a private server, as files in its folder, which is quicker than its socket."""

import mmap
import secrets
import struct
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import CODES
from .errors import GraphinfoError

FROM_BYTES = 512 << 10
# Of a dataset in format 1, which docs/operations.md describes.
HEADER = struct.Struct("<8s3i11i")
MAX_DIMENSIONS = 11


class Handover:
    def __init__(self, state_folder: Path) -> None:
        self._folder = state_folder / "datasets/local"

    def suits(self, values: NDArray[Any]) -> bool:
        return values.nbytes >= FROM_BYTES and values.ndim <= MAX_DIMENSIONS

    def lend(self, values: NDArray[Any], loan: ExitStack) -> str:
        """The id of a dataset that lasts as long as the loan."""
        path = self._folder / secrets.token_hex(32)
        loan.callback(path.unlink, missing_ok=True)
        shape = values.shape + (0,) * (MAX_DIMENSIONS - values.ndim)
        try:
            self._folder.mkdir(exist_ok=True)
            with path.open("xb") as file:
                file.write(HEADER.pack(b"GIDATSET", 1, CODES[values.dtype], values.ndim, *shape))
                file.write(values.reshape(-1).view(np.uint8).data)
        except OSError as error:
            raise GraphinfoError(f"cannot write in {self._folder}: {error.strerror}") from None
        return path.name

    def take(self, dataset_id: str) -> NDArray[np.uint8]:
        """The bytes of a result, which the server no longer holds."""
        path = self._folder / dataset_id
        with path.open("rb") as file:
            pages = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY, trackfd=False)
        path.unlink()
        return np.frombuffer(pages, np.uint8, offset=HEADER.size)
