"""The peer for small calls: the textbook entropy, served by grpcio. It ends with its input."""

import sys
from concurrent.futures import ThreadPoolExecutor
from math import lgamma, log, pi

import grpc
import numpy as np
from graphinfo.schema import message
from scipy.spatial import cKDTree
from scipy.special import digamma

K = 5
Request, Response = message("EntropyRequest"), message("EntropyResponse")


def entropy(request, _):
    n, d = request.x.shape
    x = np.frombuffer(request.x.raw).reshape(n, d)
    radii = cKDTree(x, balanced_tree=False).query(x, [K + 1])[0]
    ball = d / 2 * log(pi) - lgamma(d / 2 + 1)
    return Response(value=digamma(n) - digamma(K) + ball + d * np.log(radii).mean())


if __name__ == "__main__":
    rpc = grpc.unary_unary_rpc_method_handler(
        entropy, Request.FromString, Response.SerializeToString
    )
    service = grpc.method_handlers_generic_handler("graphinfo.v1.Estimators", {"Entropy": rpc})
    server = grpc.server(ThreadPoolExecutor(2), [service])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    print(f"127.0.0.1:{port}", flush=True)
    sys.stdin.read()
