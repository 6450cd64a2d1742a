"""What a call raises, and warns of."""

import grpc


class GraphinfoError(Exception):
    """A call failed."""


class InvalidInput(GraphinfoError, ValueError):
    """The message names the field, and what is wrong with it."""


class LimitExceeded(GraphinfoError):
    """The work is beyond one of the server's limits, which the message names."""


class ServerUnavailable(GraphinfoError, ConnectionError):
    """The server could not be started or reached."""


class AccessDenied(GraphinfoError, PermissionError):
    """There was no token, or the server does not know it."""


class TimedOut(GraphinfoError, TimeoutError):
    """The call outlasted the client's timeout, and was cancelled."""


class GraphinfoWarning(UserWarning):
    """Something to know before relying on a result."""


def from_grpc(error: grpc.RpcError, address: str) -> GraphinfoError:
    code, message = error.code(), error.details()
    if code == grpc.StatusCode.UNAVAILABLE:
        return ServerUnavailable(f"cannot reach a server at {address}: {message}")
    if code == grpc.StatusCode.UNIMPLEMENTED:
        return GraphinfoError(f"the server at {address} lacks this method; it may be older")
    return from_code(code.value[0], message or "")


def from_code(number: int, message: str) -> GraphinfoError:
    kinds: dict[int, type[GraphinfoError]] = {
        grpc.StatusCode.INVALID_ARGUMENT.value[0]: InvalidInput,
        grpc.StatusCode.RESOURCE_EXHAUSTED.value[0]: LimitExceeded,
        grpc.StatusCode.UNAUTHENTICATED.value[0]: AccessDenied,
        grpc.StatusCode.DEADLINE_EXCEEDED.value[0]: TimedOut,
    }
    return kinds.get(number, GraphinfoError)(message)
