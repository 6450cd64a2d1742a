"""Trained models, and their files."""

import os
from pathlib import Path

from google.protobuf.message import DecodeError

from .arrays import from_message
from .errors import InvalidInput
from .requests import Request
from .results import Fields, fields_of
from .schema import message


class Model(Fields):
    """What predict() takes. Its file is the one that the command line reads and writes."""

    def __repr__(self) -> str:
        size = 0 if self.weights is None else self.weights.size
        return f"<graphinfo.Model of {self.task}: {self.architecture}, {size} weights>"

    def save(self, path: str | os.PathLike[str]) -> None:
        if self.weights is None:
            raise InvalidInput("the model has no weights; run the sweep with keep_arrays")
        request = Request("Predict", {"model": self})
        for array, table in request.arrays.values():
            array.raw = table.values.tobytes()
        Path(path).write_bytes(request.message.model.SerializeToString())

    @staticmethod
    def load(path: str | os.PathLike[str]) -> Model:
        """From a file, or from a folder that --output wrote."""
        file = Path(path, "model.pb") if Path(path).is_dir() else Path(path)
        stored = message("TrainedModel")()
        try:
            stored.ParseFromString(file.read_bytes())
        except DecodeError:
            stored.Clear()
        if not stored.format or not stored.HasField("weights"):
            raise InvalidInput(f"{file}: is no graphinfo model, or is cut short")
        return Model(fields_of(stored, from_message))
