"""Where a server is, and what proves each side to the other."""

import os
import re
from pathlib import Path

from .errors import InvalidInput

CONNECTION_FORMAT = "graphinfo connection 1"


def _state_folder() -> Path:
    if folder := os.environ.get("GRAPHINFO_STATE_DIR"):
        return Path(folder)
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state", "graphinfo")


def _announced(folder: Path) -> str:
    """The address of the server that holds the folder now, which keeps the file locked."""
    try:
        import fcntl

        with (folder / "address").open() as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return file.readline().strip()
    except ImportError, OSError:
        pass
    return ""


def _target(address: str) -> str:
    return re.sub("^(tls|plaintext)://", "", address)


class Access:
    def __init__(self, server: str, token: str | None, certificate: str | None) -> None:
        self._folder = _state_folder()
        self.certificate = Path(certificate).read_bytes() if certificate else None
        own = _announced(self._folder)
        if not re.match(r"unix:|.*:\d+$", server):
            server, token = self._read(server, token)
        elif own and _target(own) == _target(server).replace("localhost:", "127.0.0.1:"):
            server = own
            if not certificate and (trust := self._folder / "tls/trust.pem").exists():
                self.certificate = trust.read_bytes()
        self.target = _target(server)
        local = re.match(r"unix:|(localhost|\[::1\]|127(\.\d+){3}):\d+$", self.target)
        self.secure = server.startswith("tls:") or not (local or server.startswith("plaintext:"))
        if (
            self.secure
            and not self.certificate
            and (path := os.environ.get("GRAPHINFO_CERTIFICATE"))
        ):
            self.certificate = Path(path).read_bytes()
        self._token = (token or os.environ.get("GRAPHINFO_TOKEN", "")).strip()
        if not re.fullmatch("[!-~]*", self._token):
            raise InvalidInput("the token has a space, or a letter that no token has")

    def _read(self, path: str, token: str | None) -> tuple[str, str]:
        text = Path(path).read_text("utf-8-sig", "replace") if Path(path).is_file() else ""
        head, address, own, certificate, *_ = map(str.strip, [*text.split("\n", 3), "", "", ""])
        if head != CONNECTION_FORMAT:
            raise InvalidInput(
                f"{path!r} is not HOST:PORT, unix:PATH, or a connection file in format 1"
            )
        if certificate and not self.certificate:
            self.certificate = f"{certificate}\n".encode()
        return address, token or own

    def token(self) -> str:
        """That of the state folder is given only while that folder's server holds the address."""
        if self.target.startswith("unix:"):
            return ""
        if self._token or _target(_announced(self._folder)) != self.target:
            return self._token
        try:
            return (self._folder / "token").read_text().strip()
        except OSError:
            return ""
