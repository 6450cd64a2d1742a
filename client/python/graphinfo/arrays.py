"""Tables and labels, between NumPy or pandas and the Array message."""

import re
import sys
import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import GraphinfoWarning, InvalidInput

# By the number of the DataType.
DTYPES: dict[int, np.dtype[Any]] = dict(enumerate(map(np.dtype, ("<f8", "<f4", "<i8", "<i4")), 1))
CODES = {dtype: code for code, dtype in DTYPES.items()}
TEXT = 5
MAX_DENSE_CELLS = 10**9
INDEX_NAME = re.compile(r"|index|level_0|Unnamed: [\d.]+|(.*[_ .])?id", re.IGNORECASE)


@dataclass
class Table:
    """An array as it is sent, with what pandas knew of it."""

    values: NDArray[Any]
    columns: list[Any] = field(default_factory=list)
    levels: list[str] = field(default_factory=list)
    index: Any = None
    row_names: list[str] = field(default_factory=list)
    category_columns: list[int] = field(default_factory=list)


def is_instance(value: Any, module: str, *names: str) -> bool:
    """Without importing the module: whoever has such a value has done so."""
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(value, tuple(getattr(loaded, n) for n in names))


def is_sparse(value: Any) -> bool:
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and bool(sparse.issparse(value))


def _as_array(name: str, value: Any) -> NDArray[Any]:
    if isinstance(value, str | bytes) or hasattr(value, "__fspath__"):
        raise InvalidInput(f"{name}: takes data, not a name or a path; read the file with pandas")
    if is_sparse(value):
        if np.prod(value.shape, dtype=float) > MAX_DENSE_CELLS:
            raise InvalidInput(f"{name}: has over {MAX_DENSE_CELLS} cells once it is dense")
        value = value.toarray()
    if is_instance(value, "numpy.ma", "MaskedArray") and value.mask.any():
        row = np.argwhere(value.mask)[0, 0]
        raise InvalidInput(f"{name}: row {row} is masked (counting from 0); leave such rows out")
    try:
        return np.atleast_1d(np.asarray(value))
    except ValueError as error:
        raise InvalidInput(f"{name}: is not a table with rows of one length") from error


def _sendable(array: NDArray[Any]) -> NDArray[Any]:
    dtype = array.dtype
    if dtype not in CODES:
        whole = dtype.kind in "bi" or (dtype.kind == "u" and array.max(initial=0) < 2**63)
        dtype = DTYPES[3 if whole else 1]
    return np.ascontiguousarray(array, dtype)


def _names_rows(column: Any) -> bool:
    return bool(column.ndim == 1 and column.dtype.kind != "f" and column.is_unique)


def as_pandas(value: Any) -> Any:
    """The tables of polars, Arrow and xarray, so that their names and types are seen."""
    return value.to_pandas() if hasattr(type(value), "to_pandas") else value


def _from_frame(name: str, frame: Any) -> Table:
    for column in frame.columns if frame.shape[1] > 1 else ():
        if INDEX_NAME.fullmatch(str(column)) and _names_rows(frame[column]):
            message = f'{name}: left out column "{column}", which is an index'
            warnings.warn(message, GraphinfoWarning, stacklevel=7)
            frame = frame.drop(columns=column)
    frame = frame.infer_objects()
    for column, dtype in frame.dtypes.items():
        if getattr(dtype, "kind", "O") not in "biuf":
            advice = "drop it or encode it" + ", or give classes as labels=" * (name == "y")
            raise InvalidInput(f'{name}: column "{column}" holds {dtype}, not numbers; {advice}')
    single = all(dtype == np.float32 for dtype in frame.dtypes)
    values = frame.to_numpy(np.float32 if single else np.float64, na_value=np.nan)
    return Table(_sendable(values), list(frame.columns), index=frame.index)


def numbers(name: str, value: Any) -> Table:
    value = as_pandas(value)
    if is_instance(value, "pandas", "Series"):
        return _from_frame(name, value.to_frame())
    if is_instance(value, "pandas", "DataFrame"):
        return _from_frame(name, value)
    array = _as_array(name, value)
    if array.dtype == object and not any(isinstance(cell, str | bytes) for cell in array.flat):
        try:
            array = array.astype(float)
        except (TypeError, ValueError) as error:
            raise InvalidInput(f"{name}: holds objects that are not numbers") from error
    if array.dtype.kind not in "biuf":
        kind = "text" if array.dtype.kind in "OSUT" else array.dtype
        raise InvalidInput(f"{name}: holds {kind}, where real numbers are needed")
    return Table(_sendable(array))


def label_text(label: Any) -> str:
    """Empty for a missing label, which the server then names."""
    if label is None or str(label) in ("nan", "<NA>", "NaT") and not isinstance(label, str):
        return ""
    if isinstance(label, float) and label.is_integer():
        return str(int(label))
    return label.decode(errors="backslashreplace") if isinstance(label, bytes) else str(label)


def labels(name: str, value: Any) -> Table:
    """Classes or ids. Those that are not numbers travel as codes and their text."""
    index = value.index if is_instance(value, "pandas", "Series", "DataFrame") else None
    array = _as_array(name, value)
    if array.dtype.kind in "SU" and isinstance(value, list | tuple):
        array = np.array(value, object)  # Or NaN would become a class.
    if array.dtype.kind in "iuf":
        return Table(_sendable(array), index=index)
    codes: dict[Any, int] = {}
    try:
        cells = [codes.setdefault(label, len(codes)) for label in array.ravel().tolist()]
    except TypeError as error:
        raise InvalidInput(f"{name}: holds objects that name no class or node: {error}") from None
    levels = [label_text(label) for label in codes]
    return Table(np.array(cells, DTYPES[4]).reshape(array.shape), levels=levels, index=index)


def from_message(array: Any) -> NDArray[Any]:
    """Of an array whose elements are in the message."""
    if array.strings:
        values = np.array(array.strings)
    elif array.HasField("raw"):
        values = np.frombuffer(array.raw, DTYPES[array.dtype or 1]).copy()
    else:
        values = np.array(array.integers or array.values)
    if array.levels:
        values = np.array(array.levels)[values]
    return values.reshape(tuple(array.shape) or -1)


def check_aligned(tables: dict[str, Table]) -> None:
    """Rows are paired by position, which pandas users may not expect. A lag is meant."""
    indexed = [(name, table.index) for name, table in tables.items() if table.index is not None]
    for name, index in indexed[1:]:
        first, wanted = indexed[0]
        if len(index) != len(wanted) or index.equals(wanted):
            continue
        ours, theirs = np.flatnonzero(index.isin(wanted)), np.flatnonzero(wanted.isin(index))
        lagged = index[ours].equals(wanted[theirs]) and len(set(ours - theirs)) == 1
        if 2 * len(ours) > len(index) and not lagged:
            raise InvalidInput(
                f"{name}: has the index of {first} in another order; align them, or pass "
                ".to_numpy() to pair the rows by position"
            )
