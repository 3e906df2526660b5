"""The one way in which we prove who we are to the engine, as options for its client."""

from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from opensearchpy import Urllib3AWSV4SignerAuth

from tagwright.engine.access.hosts import Host
from tagwright.errors import TagwrightError


def credentials(host: Host, environ: Mapping[str, str]) -> dict[str, Any]:
    user = host.user or environ.get("TAGWRIGHT_USER", "").strip()
    password = host.password or _secret(environ, "TAGWRIGHT_PASSWORD")
    api_key = _token(environ, "TAGWRIGHT_API_KEY")
    token = _token(environ, "TAGWRIGHT_BEARER_TOKEN")
    region = environ.get("TAGWRIGHT_AWS_REGION", "").strip()
    ways = {
        "a user and password": user or password,
        "TAGWRIGHT_API_KEY": api_key,
        "TAGWRIGHT_BEARER_TOKEN": token,
        "TAGWRIGHT_AWS_REGION": region,
    }
    given = [way for way, value in ways.items() if value]
    if not given:
        return {}
    if len(given) > 1:
        raise TagwrightError(f"There are {len(given)} ways to sign in to the engine: {', '.join(given)}. Keep one.")
    if not host.scheme_given:
        raise TagwrightError("--url has no scheme. Begin it with https://, or with http:// to sign in unencrypted.")
    if region:
        return {"http_auth": _aws_signer(region)}
    if token:
        return _authorization("Bearer", token)
    if api_key:
        # Elasticsearch shows a new key both as an id with a secret and encoded. Base64 has no colon.
        return _authorization("ApiKey", _encoded(api_key) if ":" in api_key else api_key)
    if not (user and password):
        missing = "password" if user else "user"
        raise TagwrightError(f"The engine's {missing} is missing. Put it in --url or in TAGWRIGHT_{missing.upper()}.")
    return _authorization("Basic", _encoded(f"{user}:{password}"))


def _authorization(scheme: str, value: str) -> dict[str, Any]:
    return {"headers": {"authorization": f"{scheme} {value}"}}


def _encoded(text: str) -> str:
    return b64encode(text.encode("utf-8", "surrogateescape")).decode()


def _secret(environ: Mapping[str, str], name: str) -> str:
    """The variable, or the content of the file in NAME_FILE, which is how Docker and Kubernetes hand out secrets."""
    if not (path := environ.get(f"{name}_FILE")):
        return environ.get(name, "")
    if environ.get(name):
        raise TagwrightError(f"Both {name} and {name}_FILE are set. Keep one.")
    try:
        return Path(path).expanduser().read_text("utf-8-sig").rstrip("\r\n")
    except (OSError, UnicodeError) as error:
        # The value stays out of the message, in case it is the secret itself.
        reason = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
        raise TagwrightError(f"Cannot read the file named in {name}_FILE: {reason}.") from None


def _token(environ: Mapping[str, str], name: str) -> str:
    words = _secret(environ, name).split()
    if len(words) == 2 and words[0].lower() in ("apikey", "bearer"):
        del words[0]
    if len(words) > 1 or not all(word.isascii() and word.isprintable() for word in words):
        raise TagwrightError(f"{name} holds spaces, line breaks or other characters that no token has. Copy it again.")
    return "".join(words)


def _aws_signer(region: str) -> Urllib3AWSV4SignerAuth:
    try:
        from botocore.exceptions import BotoCoreError, ClientError
        from botocore.session import Session
    except ImportError:
        raise TagwrightError(
            'TAGWRIGHT_AWS_REGION needs the aws extra. In the checkout: pip install ".[aws]"'
        ) from None
    try:
        # These renew themselves, so a feed outlives a role's session. Asking once now makes a bad role fail here.
        found = Session().get_credentials()
        if found:
            found.get_frozen_credentials()
    except (BotoCoreError, ClientError) as error:
        raise TagwrightError(f"Cannot load AWS credentials: {' '.join(str(error).split())}") from None
    if not found:
        raise TagwrightError(
            "TAGWRIGHT_AWS_REGION is set, but there are no AWS credentials. "
            "Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or give this machine a role."
        )
    return Urllib3AWSV4SignerAuth(found, region, "es")
