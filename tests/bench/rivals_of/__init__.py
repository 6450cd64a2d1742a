"""For each of the WORKLOADS, what a scientist would otherwise run in Python.

A rival reads only the fields that its workload sets, and takes the other options as our defaults.
"""

from . import blocks, comparisons, geometry, graphs, networks, tables, training
from .common import Rival

RIVALS: dict[str, Rival] = {
    method: rival
    for family in (geometry, tables, graphs, networks, blocks, comparisons, training)
    for method, rival in family.RIVALS.items()
}

__all__ = ["RIVALS", "Rival"]
