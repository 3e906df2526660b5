"""Reads `--url`. No message here repeats it: where a URL is malformed, any part of it may be the password."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from tagwright.errors import TagwrightError

EXAMPLE = "Write it as https://HOST:PORT or https://USER:PASSWORD@HOST:PORT/PREFIX, with commas between hosts."


@dataclass(frozen=True)
class Host:
    name: str
    port: int
    tls: bool
    prefix: str
    scheme_given: bool
    user: str = field(repr=False)
    password: str = field(repr=False)

    @property
    def url(self) -> str:
        """Without the credentials."""
        name = f"[{self.name}]" if ":" in self.name else self.name
        return f"{'https' if self.tls else 'http'}://{name}:{self.port}{self.prefix}"


def parse_hosts(url: str) -> list[Host]:
    """A host that has no scheme or credentials of its own takes those of the host before it."""
    hosts = []
    user = password = ""
    for part in re.split(r",\s*(?=https?://)", url.strip(), flags=re.IGNORECASE):
        scheme, rest = split_scheme(part)
        if scheme not in ("", "http", "https"):
            raise TagwrightError(f"--url begins with {scheme}://, and the engine speaks http or https. {EXAMPLE}")
        # Engines demand passwords with punctuation, which people paste unescaped. The last @ ends them.
        login, at, addresses = rest.rpartition("@")
        if at:
            name, _, secret = login.partition(":")
            if "/" in name or "," in name:
                raise TagwrightError(f"--url has an @ after its host. In a path, write it as %40. {EXAMPLE}")
            user, password = unquote(name), unquote(secret)
        hosts += [_host(scheme, address.strip(), user, password) for address in addresses.split(",") if address.strip()]
    if not hosts:
        raise TagwrightError(f"--url names no host. {EXAMPLE}")
    if len({host.tls for host in hosts}) > 1:
        raise TagwrightError("--url mixes http and https hosts. Give all the hosts of one cluster the same scheme.")
    return hosts


def split_scheme(url: str) -> tuple[str, str]:
    """The scheme in lower case, or "" for none, and what follows it."""
    found = re.match(r"([a-z][a-z0-9+.-]*)://", url, flags=re.IGNORECASE)
    return (found[1].lower(), url[found.end() :]) if found else ("", url)


def _host(scheme: str, address: str, user: str, password: str) -> Host:
    try:
        parts = urlsplit(f"//{address}")
        port = parts.port or {"": 9200, "http": 80, "https": 443}[scheme]
    except ValueError:
        raise TagwrightError(f"--url has a malformed address or port. {EXAMPLE}") from None
    if not parts.hostname or re.search(r"\s", address) or parts.path.startswith("//") or parts.netloc.endswith(":"):
        raise TagwrightError(f"--url has a malformed address. {EXAMPLE}")
    if parts.query or parts.fragment:
        raise TagwrightError(f"--url has a ? or # part, which the engine's address never has. {EXAMPLE}")
    return Host(parts.hostname, port, scheme == "https", parts.path.rstrip("/"), bool(scheme), user, password)
