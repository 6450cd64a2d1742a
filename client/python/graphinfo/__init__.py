"""Entropy, divergence and mutual information from graphs: the client of a graphinfo server.

with graphinfo.local() as client:
    print(client.entropy(x))
"""

from importlib.metadata import version

from .client import Client, connect, local
from .errors import (
    AccessDenied,
    GraphinfoError,
    GraphinfoWarning,
    InvalidInput,
    LimitExceeded,
    ServerUnavailable,
    TimedOut,
)
from .jobs import Job, JobStatus
from .models import Model
from .results import Result
from .scoring import mutual_info_classif, mutual_info_regression

__version__ = version("graphinfo")
__all__ = [
    "AccessDenied",
    "Client",
    "GraphinfoError",
    "GraphinfoWarning",
    "InvalidInput",
    "Job",
    "JobStatus",
    "LimitExceeded",
    "Model",
    "Result",
    "ServerUnavailable",
    "TimedOut",
    "connect",
    "local",
    "mutual_info_classif",
    "mutual_info_regression",
]
