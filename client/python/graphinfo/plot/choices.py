"""The option of plots that have more than one picture."""

from ..errors import InvalidInput


def choose(show: str, *known: str) -> None:
    if show not in known:
        raise InvalidInput(f"show: {show!r} is not one of {', '.join(known)}")
