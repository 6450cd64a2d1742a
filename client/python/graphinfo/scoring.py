"""Score functions for scikit-learn's feature selectors, such as SelectKBest."""

import os
from functools import cache
from typing import Any

from numpy.typing import NDArray

from .arrays import is_instance
from .client import Client, connect, local


@cache
def _default_client(_process: int) -> Client:
    return connect() if os.environ.get("GRAPHINFO_SERVER") else local()


def _scores(x: Any, client: Client | None, fields: dict[str, Any]) -> NDArray[Any]:
    client = client or _default_client(os.getpid())
    if is_instance(x, "pandas", "DataFrame"):  # A selector needs a score for every column.
        x = x.set_axis(range(x.shape[1]), axis=1)
    fields.setdefault("interval", False)
    return client.rank_features(x, **fields).values


def mutual_info_classif(
    x: Any, y: Any, *, client: Client | None = None, **options: Any
) -> NDArray[Any]:
    """The mutual information of each column with the classes y, in nats.

    The options are those of Client.rank_features. Without a client, it uses the server at
    GRAPHINFO_SERVER, or else a private one that lasts as long as Python.
    """
    return _scores(x, client, {"labels": y, **options})


def mutual_info_regression(
    x: Any, y: Any, *, client: Client | None = None, **options: Any
) -> NDArray[Any]:
    """The same as mutual_info_classif, for a y of measurements."""
    return _scores(x, client, {"y": y, **options})
