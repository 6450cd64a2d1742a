"""Times one Python peer, with the command line and output of timer.h."""

import sys
import time

import numpy as np
from clouds import Cloud

THREADS = 2


def prepare(name, k):
    """Imports the peer. Its function returns the lengths that make the checksum."""
    if name == "quitefastmst":
        import quitefastmst

        return {
            "knn": lambda x: quitefastmst.knn_euclid(x, k)[0][:, -1],
            "mst": lambda x: quitefastmst.mst_euclid(x)[0],
        }
    if name == "faiss":
        import faiss

        def flat(x: Cloud):
            single = x.astype(np.float32)
            return np.sqrt(faiss.knn(single, single, k + 1)[0][:, -1])

        return {"knn": flat}
    from scipy.spatial import cKDTree

    def sliding_midpoint(x: Cloud):
        tree = cKDTree(x, balanced_tree=False, compact_nodes=False)
        return tree.query(x[tree.indices], k + 1, workers=THREADS)[0][:, -1]

    return {"knn": sliding_midpoint}


def main():
    name, task, path, columns, k = sys.argv[1:]
    run = prepare(name, int(k))[task]
    x = np.fromfile(path).reshape(-1, int(columns))
    times = []
    while len(times) < 5 and sum(times) < 3:
        start = time.perf_counter()
        lengths = run(x)
        times.append(time.perf_counter() - start)
    print(min(times), lengths.sum(dtype=np.float64))


if __name__ == "__main__":
    main()
