"""Graph networks in single precision, with gradients by hand and our rule for stopping."""

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.special import expit
from sklearn.metrics import average_precision_score

from .common import Rival, close, normalised, serial_blas, size_of, split

F = np.float32


class Adam:
    """The parameters and their gradients are views of two vectors, so a step is a few calls."""

    def __init__(self, start, rate, decay=0.0):
        self.values = np.concatenate([own.ravel() for own in start], dtype=F)
        self.gradient, self.mean, self.square = np.zeros((3, len(self.values)), F)
        cuts = np.cumsum([own.size for own in start])[:-1]
        self.parameters, self.gradients = (
            [part.reshape(own.shape) for part, own in zip(np.split(flat, cuts), start, strict=True)]
            for flat in (self.values, self.gradient)
        )
        self.decay = np.concatenate([np.full(own.size, decay * (own.ndim > 1), F) for own in start])
        self.rate, self.steps = rate, 0

    def step(self, *gradients):
        for view, own in zip(self.gradients, gradients, strict=True):
            view[...] = own
        self.steps += 1
        g = self.gradient + self.decay * self.values
        self.mean += 0.1 * (g - self.mean)
        self.square += 0.001 * (g * g - self.square)
        spread = np.sqrt(self.square / (1 - 0.999**self.steps)) + 1e-8
        self.values -= self.rate / (1 - 0.9**self.steps) * self.mean / spread

    def fit(self, train, validate, epochs, patience):
        """Keeps the best epoch, and returns how many ran."""
        best, least, last_gain = -np.inf, np.inf, 0
        for epoch in range(1, epochs + 1):
            train()
            score, loss = validate()
            if score - loss / 10 > best:
                best, kept, last_gain = score - loss / 10, self.values.copy(), epoch
            if loss < least:
                least, last_gain = loss, epoch
            if epoch - last_gain >= patience:
                break
        self.values[:] = kept
        return epoch


def layers(rng, *shapes):
    """Glorot's weights and a bias, for each."""
    weights = (rng.uniform(-1, 1, shape) * np.sqrt(6 / sum(shape)) for shape in shapes)
    return [part for own in weights for part in (own, np.zeros(own.shape[1]))]


def softmax(logits):
    """With a row for each class, so that the sums vectorise."""
    p = np.ascontiguousarray(logits.T)
    p = np.exp((p - p.max(0)).clip(-30))  # Denormals are slow.
    return p / p.sum(0)


def judged(p, labels):
    return np.mean(p.argmax(0) == labels), -np.log(p[labels, np.arange(len(labels))]).mean()


def errors(p, labels):
    p[labels, np.arange(len(labels))] -= 1
    return p.T / len(labels)


def dropout(shape, rate, rng):
    bits = rng.bit_generator.random_raw(shape[0] * shape[1] // 8).view(np.uint8).reshape(shape)
    return (bits >= round(256 * rate)) * F(1 / (1 - rate))


def column_sums(x):
    return np.ones(len(x), F) @ x


def propagated(edges, features):
    """S, and S X: without input dropout, the first hop is the same in every epoch."""
    s, _ = normalised(edges, len(features), F, loops=True)
    return s, s @ ((features - features.mean(0)) / features.std(0)).astype(F)


@serial_blas
def train_node_classifier(fields):
    labels, rng = fields["labels"], np.random.default_rng(0)
    s, x = propagated(fields["graph"]["edges"], fields["features"])
    train, held, test = split(labels, (0.6, 0.2, 0.2), rng)
    forward, checked = s[train], s[held]
    backward = forward.T.tocsr()
    adam = Adam(layers(rng, (x.shape[1], 16), (16, labels.max() + 1)), 0.01, 5e-4)
    w1, b1, w2, b2 = adam.parameters
    h = np.empty((len(x), 16), F)

    def hidden():
        return np.maximum(x @ w1 + b1, 0, out=h)

    def step():
        mask = dropout(h.shape, 0.5, rng) * (h > 0)
        dropped = h * mask
        g = errors(softmax(forward @ (dropped @ w2) + b2), labels[train])
        spread = backward @ g
        inner = spread @ w2.T * mask
        adam.step(x.T @ inner, column_sums(inner), dropped.T @ spread, column_sums(g))

    hidden()  # From here on, validation leaves it ready for the next step.
    epochs = adam.fit(
        step, lambda: judged(softmax(checked @ (hidden() @ w2) + b2), labels[held]), 500, 50
    )
    p = softmax(s @ (hidden() @ w2) + b2)
    return {"p": p.T, "accuracy": judged(p[:, test], labels[test])[0], "epochs": epochs}


def same_classes(share):
    return lambda theirs, ours: (
        close(theirs["accuracy"], ours.test_accuracy, 1 - share)
        and bool(np.mean(theirs["p"].argmax(1) == ours.probabilities.argmax(1)) >= share)
    )


def colours_of(s, owners, trained, rng):
    """Weisfeiler-Lehman's, of radius 0 to 2, as marks. Only those of two training graphs count."""
    colours, rows, columns, count = np.diff(s.indptr), [], [], 0
    for _ in range(3):
        colours = np.unique(colours, return_inverse=True)[1]
        seen = np.unique((colours * len(trained) + owners)[trained[owners]]) // len(trained)
        known = np.bincount(seen, minlength=colours.max() + 1) >= 2
        rows.append(np.flatnonzero(known[colours]))
        columns.append(count + known.cumsum()[colours[rows[-1]]] - 1)
        count += known.sum()
        own, around = rng.integers(2**50, size=(2, len(known)))[:, colours]
        colours = own + np.add.reduceat(around[s.indices], s.indptr[:-1])
    rows, columns = np.concatenate(rows), np.concatenate(columns)
    return csr_array((np.ones(len(rows), F), (rows, columns)), (len(owners), count))


@serial_blas
def train_graph_classifier(fields):
    graphs, labels, rng = fields["graphs"], fields["labels"], np.random.default_rng(0)
    sizes = np.array([size_of(graph) for graph in graphs])
    owners, starts = np.arange(len(graphs)).repeat(sizes), sizes.cumsum() - sizes
    edges = np.concatenate([g["edges"] + start for g, start in zip(graphs, starts, strict=True)])
    s, _ = normalised(edges, len(owners), F, loops=True)
    train, held, test = split(labels, (0.8, 0.1, 0.1), rng)
    marks = s @ colours_of(s, owners, np.isin(np.arange(len(graphs)), train), rng)
    gains = np.full(len(owners), 1 / sizes.mean(), F)
    sums = csr_array((gains, (owners, np.arange(len(owners)))))
    start = layers(rng, (48, 48), (48, 48), (48, labels.max() + 1))
    adam = Adam([rng.uniform(-0.1, 0.1, (marks.shape[1], 48)), *start], 0.003)
    table, w1, b1, w2, b2, w3, b3 = adam.parameters

    def batch(chosen):
        pool = sums[chosen]
        nodes = pool.indices
        return marks[nodes], s[nodes][:, nodes], pool[:, nodes], labels[chosen]

    def forward(own, shift, pool, _):
        first = np.maximum(own @ (table @ w1) + b1, 0)
        mixed = shift @ first
        second = np.maximum(mixed @ w2 + b2, 0)
        pooled = pool @ second
        return first, mixed, second, pooled, softmax(pooled @ w3 + b3)

    def epoch():
        for own, shift, pool, classes in batches:
            first, mixed, second, pooled, p = forward(own, shift, pool, classes)
            g3 = errors(p, classes)
            g2 = pool.T @ (g3 @ w3.T) * (second > 0)
            g1 = shift @ (g2 @ w2.T) * (first > 0)
            g0 = own.T @ g1
            inner = g0 @ w1.T, table.T @ g0, column_sums(g1), mixed.T @ g2, column_sums(g2)
            adam.step(*inner, pooled.T @ g3, column_sums(g3))

    batches = [batch(own) for own in np.array_split(rng.permutation(train), -(-len(train) // 64))]
    checked = batch(held)
    epochs = adam.fit(epoch, lambda: judged(forward(*checked)[-1], labels[held]), 200, 20)
    p = forward(marks, s, sums, labels)[-1]
    return {"p": p.T, "accuracy": judged(p[:, test], labels[test])[0], "epochs": epochs}


def products(z, pairs):
    return np.einsum("ij,ij->i", z.take(pairs[:, 0], 0), z.take(pairs[:, 1], 0))


def link_scores(z, pairs):
    """The AUC and the loss, where the first half of the pairs are edges."""
    present, absent = products(z, pairs).reshape(2, -1)
    auc = np.sort(absent).searchsorted(present).mean() / len(absent)
    return auc, np.logaddexp(0, np.r_[-present, absent]).mean()


@serial_blas
def train_link_predictor(fields):
    n, rng = len(fields["features"]), np.random.default_rng(0)
    edges = rng.permutation(fields["graph"]["edges"])
    held, test, train = np.split(edges, [len(edges) // 20, len(edges) * 3 // 20])
    others = np.sort(rng.integers(n, size=edges.shape, dtype=edges.dtype))
    others = others[~np.isin(others @ [n, 1], edges @ [n, 1]) & (others[:, 0] < others[:, 1])]
    held, test = np.r_[held, others[: len(held)]], np.r_[test, others[-len(test) :]]
    s, x = propagated(train, fields["features"])
    adam = Adam(layers(rng, (x.shape[1], 32), (32, 32)), 0.01)  # Both the mean and the spread.
    w1, b1, w2, b2 = adam.parameters
    h, truth = np.maximum(x @ w1 + b1, 0), np.repeat(F([1, 0]), len(train))

    def embedding():
        return s @ (np.maximum(x @ w1 + b1, 0, out=h) @ w2[:, :16]) + b2[:16]

    def step():
        mask = dropout(h.shape, 0.2, rng) * (h > 0)
        dropped = h * mask
        mean, logs = np.hsplit(s @ (dropped @ w2) + b2, 2)
        spread = np.exp(logs)
        noise = spread * rng.standard_normal(mean.shape, F)
        # Unchecked, since a random pair is seldom an edge.
        z, pairs = mean + noise, np.r_[train, rng.integers(n, size=train.shape, dtype=train.dtype)]
        pulls = coo_array(((expit(products(z, pairs)) - truth) / len(pairs), pairs.T), (n, n))
        dz = pulls @ z + pulls.T @ z
        g = np.hstack([dz + mean / n**2, dz * noise + (spread**2 - 1) / n**2])
        back = s @ g
        inner = back @ w2.T * mask
        adam.step(x.T @ inner, column_sums(inner), dropped.T @ back, column_sums(g))

    epochs = adam.fit(step, lambda: link_scores(embedding(), held), 500, 50)
    z, present = embedding(), np.arange(len(test)) < len(test) // 2
    scores = link_scores(z, test)[0], average_precision_score(present, products(z, test))
    return {"embedding": z, "scores": scores, "epochs": epochs}


def same_links(theirs, ours):
    return close(theirs["scores"], (ours.test_auc, ours.test_average_precision), 0.04)


@serial_blas
def predict(fields):
    model, features = fields["model"], fields["features"]
    x = ((features - model.feature_shifts) * model.feature_scales).astype(F)
    s, _ = normalised(fields["graph"]["edges"], len(x), F, loops=True)
    cuts = np.cumsum([x.shape[1], 1, len(model.classes)]) * model.hidden
    w1, b1, w2, b2 = np.split(model.weights.astype(F), cuts)
    h = np.maximum(s @ (x @ w1.reshape(-1, len(b1))) + b1, 0)
    return softmax(s @ (h @ w2.reshape(-1, len(b2))) + b2).T


RIVALS = {
    "train_node_classifier": Rival("SciPy", train_node_classifier, same_classes(0.98)),
    "train_graph_classifier": Rival(
        "SciPy, fixed batches", train_graph_classifier, same_classes(0.85)
    ),
    "train_link_predictor": Rival("SciPy", train_link_predictor, same_links),
    "predict": Rival(
        "SciPy", predict, lambda theirs, ours: close(theirs, ours.probabilities, 1e-4)
    ),
}
