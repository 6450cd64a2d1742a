"""Each file holds a triangle a b c with a tail c d, and a weight of 3 on the tail if any."""

import gzip

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
from scipy import stats

PLAIN = stats.entropy([2, 2, 3, 1])
WEIGHTED = stats.entropy([2, 2, 5, 3])
EDGES = "0 1\n0 2\n1 2\n2 3\n"
BANNER = "%%MatrixMarket matrix "


def graphml(body, keys="", default="undirected"):
    nodes = "".join(f'<node id="{name}"/>' for name in "abcd")
    triangle = "".join(f'<edge source="{a}" target="{b}"/>' for a, b in ("ab", "ac", "bc"))
    return (
        f'<graphml>{keys}<graph edgedefault="{default}">{nodes}{triangle}{body}</graph></graphml>'
    )


FORMS = {
    "spaces": (EDGES, PLAIN),
    "commas under a header": ("source,target\n" + EDGES.replace(" ", ","), PLAIN),
    "any header above numbers": ("left\tright\r\n" + EDGES.replace(" ", "\t"), PLAIN),
    "from 1": ("1 2\n1 3\n2 3\n3 4\n", PLAIN),
    "names": ("a b\na c\nb c\nc d\n", PLAIN),
    "names under a header": ("From;To\na x;b\na x;c\nb;c\nc;d\n", PLAIN),
    "ids that only look alike": ("7 007\n7 NA\n007 NA\nNA c#d\n", PLAIN),
    "ids beyond 2^53": (
        "".join(f"{2**60 + int(a)} {2**60 + int(b)}\n" for a, b in ("01", "02", "12", "23")),
        PLAIN,
    ),
    "an id that starts with #": ("#a b\n#a c\nb c\nc d\n", PLAIN),
    "ids written as floats": ("0.0e+00 1.0\n0 2.0\n1 2\n2.0 3\n", PLAIN),
    "ids written as R writes 100000": ("0e+00 1\n0 2\n1e+00 2\n2 3\n", PLAIN),
    "comments": ('# a "graph\n% sym\n#source target\n0 1\n0 2\n# more\n1 2\n2 3\n', PLAIN),
    "a title": ("\ufeffOur small graph of 2024\n\n" + EDGES, PLAIN),
    "Excel's sep line": ("sep=,\nsource,target,weight\na,b,1\na,c,1\nb,c,1\nc,d,3\n", WEIGHTED),
    "two header rows": ("Ends,,Values\nfrom,to,w\na,b,1\na,c,1\nb,c,1\nc,d,3\n", WEIGHTED),
    "both ways": (EDGES + "1 0\n2 0\n2 1\n3 2\n", PLAIN),
    "a repeat": (EDGES + "0 1\n", PLAIN),
    "weights": ("a b 1\na c 1\nb c 1\nc d 3\n", WEIGHTED),
    "decimal commas": ("u;v;weight\na;b;0,5\na;c;0,5\nb;c;0,5\nc;d;1,5\n", WEIGHTED),
    "pandas index": (",source,target,year\n0,a,b,1\n1,a,c,2\n2,b,c,3\n3,c,d,4\n", PLAIN),
    "columns in any order": ("weight,target,source\n1,b,a\n1,c,a\n1,c,b\n3,d,c\n", WEIGHTED),
    "R write.table": ('"from" "to"\n"1" "a" "b"\n"2" "a" "c"\n"3" "b" "c"\n"4" "c" "d"\n', PLAIN),
    "adjacency": ("0,1,1,0\n1,0,1,0\n1,1,0,3\n0,0,3,0\n", WEIGHTED),
    "upper triangle": ("0 1 1 0\n0 0 1 0\n0 0 0 1\n0 0 0 0\n", PLAIN),
    "pattern": (BANNER + "coordinate pattern symmetric\n% c\n4 4 4\n2 1\n3 1\n3 2\n4 3\n", PLAIN),
    "symmetric with both triangles": (
        BANNER + "coordinate real symmetric\n4 4 5\n2 1 1\n3 1 1\n3 2 1\n4 3 3\n3 4 3\n",
        WEIGHTED,
    ),
    "a key's default": (
        graphml(
            '<edge source="c" target="d"><data key="k">6</data></edge>',
            '<key id="k" for="edge" attr.name="weight"><default>2</default></key>',
        ),
        WEIGHTED,
    ),
}

FAULTS = {
    "a b 1\nb c heavy\nc a 1\nc d 2\n": 'line 2, column 2 is "heavy"',
    "source,target\na,b\nb,\n": 'line 3, column "target" is empty',
    "a b\nb c\nc\nc a\n": "line 3 has 1 field",
    "a b 1\nb a 2\n": 'from "a" to "b" is listed with the weights 1 and 2',
    "a b -2\nb c 1\n": 'from "a" to "b" has the weight -2',
    "gene partner\n" + "".join(f"g{i} g{i + 1}\n" for i in range(9)): "may be a header",
    "0 1 1\n0 0 1\n1 0 0\n": "may be a matrix",
    "Source,Target,Type\na,b,Directed\nb,c,Directed\n": "no path leads from",
    "% bip unweighted\n1 1\n1 2\n": "bipartite",
    "".join(f"{i},{i // 3},{i + 1}\n" for i in range(9)): "may be an index",
    ",a,b,c,d,e,f\n" + "".join(f"r{i},0,1,0,1,0,1\n" for i in range(20)): "no adjacency matrix",
    "a\nb\n": "an edge needs two nodes",
    "# Directed graph\n" + EDGES: "no path leads from",
    BANNER + "coordinate real general\n3 4 1\n1 2 1\n": "a graph's is square",
    BANNER + "coordinate real general\n3 3 2\n1 2 1\n": "has 1 entries",
    BANNER + "coordinate real general\n3 3 1\n0 2 1\n": "line 3 has the index 0",
    BANNER + "coordinate complex general\n3 3 0\n": "line 1",
    BANNER + "coordinate real general\n3 3 0\n": "has no edges",
    BANNER + "coordinate real general\n1e9 1e9 0\n": "the limits are",
    graphml('<edge source="c" target="e"/>'): 'the node "e", which the node list lacks',
    graphml("\n<edge"): "line 2 is not valid XML",
    "graph [\n  node [ id 0 ]\n]\n": "GML",
    "*Vertices 2\n*Edges\n1 2\n": "Pajek",
    ",a,b\nb,0,1\na,1,0\n": "different orders",
    "": "no rows",
}


def measure(cli, *flags, **options):
    return cli.json("graph-entropy", "--graph", *flags, **options)


@pytest.fixture
def tailed():
    graph = nx.cycle_graph("abc")
    graph.add_edge("c", "d", weight=3)
    return graph


@pytest.mark.parametrize("form", FORMS)
def test_forms_give_the_clean_result(cli, form):
    text, entropy = FORMS[form]
    (cli.folder / "g").write_bytes(text.encode())
    reply = measure(cli, "g")
    assert (reply["num_nodes"], reply["num_edges"], reply["directed"]) == (4, 4, False)
    assert reply["value"] == pytest.approx(entropy)


@pytest.mark.parametrize("text", FAULTS)
def test_faults_are_named(cli, text):
    (cli.folder / "g").write_text(text)
    assert FAULTS[text] in cli.error("graph-entropy", "--graph", "g")


WRITERS = {
    "g.edges": nx.write_edgelist,
    "g.edges.gz": nx.write_edgelist,
    "g.graphml": nx.write_graphml,
    "g.mtx": lambda graph, path: scipy.io.mmwrite(path, nx.to_scipy_sparse_array(graph)),
    "dense.mtx": lambda graph, path: scipy.io.mmwrite(path, nx.to_numpy_array(graph)),
    "g.npy": lambda graph, path: np.save(path, nx.to_numpy_array(graph)),
    "g.txt": lambda graph, path: np.savetxt(path, nx.to_numpy_array(graph)),
    "named.csv": lambda graph, path: nx.to_pandas_adjacency(graph).to_csv(path),
    "numbered.csv": lambda graph, path: pd.DataFrame(nx.to_numpy_array(graph)).to_csv(path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_what_libraries_write(cli, tailed, name):
    WRITERS[name](tailed, cli.folder / name)
    assert measure(cli, name)["value"] == pytest.approx(WEIGHTED)


def test_standard_input_and_chosen_columns(cli):
    assert measure(cli, "-", input=EDGES)["value"] == pytest.approx(PLAIN)
    (cli.folder / "g").write_bytes(gzip.compress(b"n,p,q\n1,a,b\n1,a,c\n1,b,c\n3,c,d\n"))
    assert measure(cli, "g:p,q,n")["value"] == pytest.approx(WEIGHTED)


@pytest.mark.parametrize("nodes", ["3\n2\n1\n0\n9\n", "name,id\nv,0\nw,1\nx,2\ny,3\nz,4\n"])
def test_a_node_list_adds_lone_nodes(cli, nodes):
    (cli.folder / "g").write_text(EDGES)
    (cli.folder / "n").write_text(nodes)
    reply = measure(cli, "g", "--nodes", "n")
    assert (reply["num_nodes"], reply["value"]) == (5, pytest.approx(PLAIN))


def test_loops_repeats_and_ways_are_reported(cli):
    (cli.folder / "g").write_text("# Nodes: 9 Edges: 7\n" + EDGES + "1 0\n3 3\n2 3\n")
    report = cli("graph-entropy", "--graph", "g")
    assert "it states 9 nodes" in report.stdout
    reply = measure(cli, "g")
    assert [w["code"] for w in reply["warnings"]] == ["repeated_edges", "loops", "one_way_edges"]
    assert reply["value"] == pytest.approx(stats.entropy([2, 2, 3, 2]))
    summed = measure(cli, "g", "--sum-repeats")["value"]
    assert summed == pytest.approx(stats.entropy([3, 3, 4, 3]))


def test_a_directed_walk_settles_as_the_eigenvector_says(cli):
    matrix = np.random.default_rng(0).poisson(0.7, (12, 12)) + np.roll(np.eye(12), 1, axis=1)
    np.save(cli.folder / "g.npy", matrix)
    values, vectors = np.linalg.eig((matrix / matrix.sum(axis=1)[:, None]).T)
    reply = measure(cli, "g.npy")
    assert reply["directed"]
    assert reply["value"] == pytest.approx(stats.entropy(abs(vectors[:, values.real.argmax()])))


def test_a_tu_folder_counts_its_nodes_from_the_indicator(cli):
    (cli.folder / "tu").mkdir()
    pairs = [(1, 2), (3, 4), (3, 5), (4, 5), (5, 6)]
    (cli.folder / "tu/T_A.txt").write_text("".join(f"{a}, {b}\n{b}, {a}\n" for a, b in pairs))
    (cli.folder / "tu/T_graph_indicator.txt").write_text("1\n1\n2\n2\n2\n2\n2\n")
    reply = measure(cli, "tu:2")
    assert (reply["num_nodes"], reply["value"]) == (5, pytest.approx(PLAIN))
    assert "holds 2 graphs; choose one" in cli.error("graph-entropy", "--graph", "tu")
