"""The socket that a command listens on."""

import ipaddress
import socket
from typing import Annotated

from typer import Option

from tagwright.errors import TagwrightError

LOOPBACK = "127.0.0.1"

Host = Annotated[str, Option("--host", envvar="TAGWRIGHT_HOST", metavar="ADDRESS", help="The address to listen on.")]
Port = Annotated[
    int,
    Option("--port", envvar="TAGWRIGHT_PORT", min=0, max=65535, metavar="N", help="The port. 0 picks a free one."),
]


class Address:
    def __init__(self, host: str, port: int, prefix: str = "--") -> None:
        """`prefix` begins the names of the two options, for messages."""
        self._host, self._port, self._prefix = host, port, prefix
        try:
            found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            raise TagwrightError(f"{prefix}host {host!r} is not an address. Give one such as 127.0.0.1.") from None
        # `localhost` has both kinds of address, and more clients try IPv4.
        chosen = next((entry for entry in found if entry[0] == socket.AF_INET), found[0])
        self._family, self._address = chosen[0], chosen[4]

    @property
    def loopback(self) -> bool:
        return ipaddress.ip_address(self._address[0]).is_loopback

    def listen(self) -> socket.socket:
        try:
            listener = socket.create_server(self._address, family=self._family, backlog=1024)
        except OSError as error:
            reason = str(error.strerror).partition(" (")[0]
            options = f"{self._prefix}port or {self._prefix}host"
            raise TagwrightError(
                f"Cannot listen on {self._host}:{self._port}: {reason}. Choose another {options}."
            ) from None
        # asyncio sets this only on sockets of its own making. Without it a small answer waits 40 ms for an ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
