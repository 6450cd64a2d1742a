"""Times torch.sparse.mm, in an environment of its own: EDGES FEATURES RESULT, all .npy."""

import sys
import time
import timeit
import warnings

import numpy as np
import torch

warnings.simplefilter("ignore")
torch.set_num_threads(2)
edges, x = (torch.from_numpy(np.load(path)) for path in sys.argv[1:3])
start = time.perf_counter()
n = len(x)
loops = torch.arange(n).expand(2, n)
ends = torch.cat([edges.T.long(), edges.T.long().flip(0), loops], 1)
scale = torch.bincount(ends[0]).float().rsqrt()
s = torch.sparse_coo_tensor(ends, scale[ends[0]] * scale[ends[1]], (n, n)).to_sparse_csr()
building = time.perf_counter() - start
narrow = torch.sparse_csr_tensor(s.crow_indices().int(), s.col_indices().int(), s.values(), (n, n))
ways = [(matrix, x, *how) for matrix in (s, narrow) for how in ((), ("sum",))]
best = min(min(timeit.repeat(lambda a=a: torch.sparse.mm(*a), number=1, repeat=3)) for a in ways)
np.save(sys.argv[3], torch.sparse.mm(s, x)[:1000].numpy())
print(building, best)
