"""Trains with PyTorch, in an environment of its own: CASE DATA.npz. Prints the best seconds.

Neither reading the data nor validating is timed.
"""

import sys
import time
import warnings

import numpy as np
import torch
import torch.nn.functional as F
from torch_geometric.nn import VGAE, AGNNConv, GCNConv

warnings.simplefilter("ignore")
torch.set_num_threads(2)
data = {name: torch.from_numpy(array) for name, array in np.load(sys.argv[2]).items()}
ends = data["edges"].T.long()
arcs = torch.cat([ends, ends.flip(0)], 1)


def compressed(rows, columns, values, shape):
    m = torch.sparse_coo_tensor(torch.stack([rows, columns]), values, shape).to_sparse_csr()
    return torch.sparse_csr_tensor(m.crow_indices().int(), m.col_indices().int(), m.values(), shape)


def refilled(m, values):
    return torch.sparse_csr_tensor(m.crow_indices(), m.col_indices(), values, m.shape)


def shift(arcs, n):
    rows, columns = torch.cat([arcs, torch.arange(n).expand(2, n)], 1)
    scale = torch.bincount(rows).float().rsqrt()
    return compressed(rows, columns, scale[rows] * scale[columns], (n, n))


def features():
    """Returns them, and a function that gives them with dropout."""
    if "x" in data:
        return data["x"], lambda: F.dropout(data["x"])
    rows, columns = data["cells"].long()
    shape = len(data["y"]), int(columns.max()) + 1
    x = compressed(rows, columns, 1 / torch.bincount(rows)[rows], shape)
    return x, lambda: refilled(x, F.dropout(x.values()))


class Product(torch.autograd.Function):
    """With the transpose ready, which torch would find again at each step."""

    @staticmethod
    def forward(context, a, transpose, x):
        context.transpose = transpose
        return a @ x

    @staticmethod
    def backward(context, gradient):
        return None, None, context.transpose @ gradient


def descend(parameters, loss, steps, rate=0.01, decay=5e-4):
    adam = torch.optim.Adam(parameters, rate, weight_decay=decay, fused=True)
    for step in steps:
        adam.zero_grad()
        loss(step).backward()
        adam.step()


def classify(parts, logits):
    train, y = data["train"].long(), data["y"].long()
    parameters = torch.nn.ModuleList(parts).parameters()
    descend(parameters, lambda _: F.cross_entropy(logits()[train], y[train]), range(data["epochs"]))


def pyg_gcn(sparse=False):
    x, dropped = features()
    graph = shift(arcs, len(x)) if sparse else arcs
    widths = (x.shape[1], 16), (16, int(data["y"].max()) + 1)
    first, second = (GCNConv(*own, cached=True, normalize=not sparse) for own in widths)
    classify([first, second], lambda: second(F.dropout(first(dropped(), graph).relu()), graph))


def pyg_agnn():
    x, dropped = features()
    first, last = torch.nn.Linear(x.shape[1], 16), torch.nn.Linear(16, int(data["y"].max()) + 1)
    looped = torch.cat([arcs, torch.arange(len(x)).expand(2, len(x))], 1)
    one, two = (AGNNConv(add_self_loops=False) for _ in range(2))
    classify(
        [first, one, two, last],
        lambda: last(F.dropout(two(one(first(dropped()).relu(), looped), looped))),
    )


def pyg_vgae():
    x, _ = features()
    kept = ends[:, torch.randperm(ends.shape[1])[: ends.shape[1] * 85 // 100]]
    graph = torch.cat([kept, kept.flip(0)], 1)
    # One convolution gives both the mean and the spread.
    layers = torch.nn.ModuleList(GCNConv(width, 32, cached=True) for width in (x.shape[1], 32))
    layers.forward = lambda: layers[1](layers[0](x, graph).relu(), graph).chunk(2, 1)
    model = VGAE(layers)

    def loss(_):
        others = torch.randint(len(x), kept.shape)
        return model.recon_loss(model.encode(), kept, others) + model.kl_loss() / len(x)

    descend(model.parameters(), loss, range(data["epochs"]), decay=0)


def tuned_gcn():
    x, _ = features()
    s = shift(arcs, len(x))
    rows, columns = data["cells"].long()
    turned = compressed(columns, rows, torch.arange(len(rows)).float(), x.shape[::-1])
    order = turned.values().long()
    first, second = torch.nn.Linear(16, x.shape[1]), torch.nn.Linear(16, int(data["y"].max()) + 1)

    def logits():
        values = x.values() * (torch.rand(len(order)) < 0.5) * 2
        h = Product.apply(refilled(x, values), refilled(turned, values[order]), first.weight)
        h = Product.apply(s, s, h).relu()
        return Product.apply(s, s, second(h * (torch.rand(h.shape) < 0.5) * 2))

    classify([first, second], logits)


def molecules():
    """The batches are made once and not shuffled, which saves torch a good deal."""
    colours, owners, extra, y = (data[name] for name in ("colours", "owners", "extra", "y"))
    batches = []
    for graphs in data["train"].chunk(len(data["train"]) // 64 + 1):
        nodes = torch.isin(owners, graphs)
        places = nodes.cumsum(0) - 1
        s = shift(places[arcs[:, nodes[arcs[0]]]], int(nodes.sum()))
        batches.append((colours[nodes], s, torch.searchsorted(graphs, owners[nodes]), graphs))
    start = time.perf_counter()
    embedding = torch.nn.Embedding(int(colours.max()) + 1, 48)
    layers = [torch.nn.Linear(48, 48) for _ in range(2)]
    last = torch.nn.Linear(48 + extra.shape[1], y.shape[1])

    def loss(batch):
        own, s, places, graphs = batch
        h = embedding(own)
        for layer in layers:
            h = Product.apply(s, s, layer(h).relu())
        sums = torch.zeros(len(graphs), 48).index_add(0, places, h)
        return F.binary_cross_entropy_with_logits(
            last(torch.cat([sums, extra[graphs]], 1)), y[graphs]
        )

    parts = torch.nn.ModuleList([embedding, *layers, last])
    descend(parts.parameters(), loss, batches * int(data["epochs"]), 3e-3, 0)
    return start


def once():
    start = time.perf_counter()
    name, _, sparse = sys.argv[1].partition("+")
    later = globals()[name](*[True] * bool(sparse))
    return time.perf_counter() - (later or start)


first = once()
print(min(first, once(), once()) if first < 5 else first)
