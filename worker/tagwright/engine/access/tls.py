"""Whom we trust and who we are in a TLS handshake, with the engine or with the broker."""

import ssl
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from tagwright.errors import TagwrightError

ANSWERS = dict.fromkeys(("", "true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)


@dataclass(frozen=True)
class Tls:
    prefix: str
    verify: bool
    ca_cert: str | None
    client_cert: str | None
    client_key: str | None

    @classmethod
    def read(cls, environ: Mapping[str, str], prefix: str = "TAGWRIGHT_") -> Self:
        def file(name: str) -> str | None:
            if not (value := environ.get(prefix + name, "").strip()):
                return None
            if "-----BEGIN" in value:
                raise TagwrightError(f"{prefix}{name} holds PEM text. Put that in a file, and give the file's path.")
            path = Path(value).expanduser().absolute()
            try:
                path.open("rb").close()
            except OSError as error:
                raise TagwrightError(f"Cannot read {prefix}{name}, {path}: {error.strerror}.") from None
            return str(path)

        verify = environ.get(f"{prefix}VERIFY_CERTS", "").strip().lower()
        if verify not in ANSWERS:
            raise TagwrightError(f"{prefix}VERIFY_CERTS is {verify!r}. Set it to true or false.")
        tls = cls(prefix, ANSWERS[verify], file("CA_CERT"), file("CLIENT_CERT"), file("CLIENT_KEY"))
        if tls.client_key and not tls.client_cert:
            raise TagwrightError(f"{prefix}CLIENT_KEY is set, so {prefix}CLIENT_CERT must name its certificate.")
        return tls

    def anonymous_context(self) -> ssl.SSLContext:
        try:
            context = ssl.create_default_context(cafile=self.ca_cert)
        except ssl.SSLError:
            raise TagwrightError(f"{self.prefix}CA_CERT, {self.ca_cert}, holds no certificate in PEM form.") from None
        if not self.verify:
            context.check_hostname = False
            context.verify_mode = ssl.CERT_NONE
        return context

    def context(self) -> ssl.SSLContext:
        context = self.anonymous_context()
        if self.client_cert:
            try:
                # With no password at all, OpenSSL would wait for one at the terminal.
                context.load_cert_chain(self.client_cert, self.client_key, password="")
            except ssl.SSLError:
                raise TagwrightError(
                    f"Cannot use {self.prefix}CLIENT_CERT, {self.client_cert}. It must be a PEM certificate, "
                    f"with its unencrypted key in the same file or in {self.prefix}CLIENT_KEY."
                ) from None
        return context
