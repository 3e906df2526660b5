"""Which requests carry documents to tag, and their bodies with the tags added."""

import gzip
import io
import re
import zlib
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import unquote

from tagwright.inline.splicing import stamped_bulk, stamped_document
from tagwright.inline.stamps import Stamps

# The engine's own default for `http.max_content_length`. Anything larger passes through untagged.
MAX_BODY = 100 * 2**20

_BULK = re.compile(r"(?:/(?P<index>[^/_][^/]*))?/_bulk/?")
_DOCUMENT = re.compile(r"/(?P<index>[^/_][^/]*)/_(?:doc|create)(?:/(?P<id>[^/]+))?/?")
# To Elasticsearch 7, `_doc` is a type, and /INDEX/_doc/_search is a search. Such ids are left to the feed.
_TYPED_CALL = re.compile(r"/[^/]+/_doc/_[a-z_]+/?")
# Also application/vnd.elasticsearch+x-ndjson, as Elastic's clients send. CBOR and SMILE are left to the feed.
_JSON = re.compile(r"application/(?:[\w.]+\+)?(?:x-nd)?json\s*(?:;|$)", re.IGNORECASE)


class Indexing(NamedTuple):
    """A request that indexes one document, or a `_bulk` of them."""

    bulk: bool
    target: str | None
    id: str | None
    encoding: str

    def stamped(self, stamps: Stamps, body: bytes, ingest: str | None = None, routing: str | None = None) -> bytes:
        """The body with tags, in the encoding that it came in."""
        plain = _decoded(body, self.encoding)
        if plain is None:
            return body
        if self.bulk:
            tagged = stamped_bulk(stamps, plain, self.target, ingest, routing)
        else:
            tagged = stamped_document(stamps, plain, self.target or "", self.id, ingest, routing)
        return body if tagged == plain else _encoded(tagged, self.encoding)


def indexing(method: str, path: str, headers: Mapping[str, str]) -> Indexing | None:
    """`path` is still percent-encoded. None for a request that must reach the engine as it is."""
    match = _BULK.fullmatch(path) or _DOCUMENT.fullmatch(path)
    encoding = headers.get("Content-Encoding", "identity").strip().lower()
    if not match or method not in ("POST", "PUT") or _TYPED_CALL.fullmatch(path):
        return None
    if encoding not in ("identity", "gzip", "deflate"):
        return None
    # An AWS signature covers the body.
    if not _JSON.match(headers.get("Content-Type", "")) or headers.get("Authorization", "").startswith("AWS4-"):
        return None
    names = {part: unquote(name) for part, name in match.groupdict().items() if name}
    return Indexing(match.re is _BULK, names.get("index"), names.get("id"), encoding)


def _decoded(body: bytes, encoding: str) -> bytes | None:
    """None where it is damaged or unpacks to more than the limit."""
    try:
        if encoding == "gzip":
            plain = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_BODY + 1)
        elif encoding == "deflate":
            stream = zlib.decompressobj()
            plain = stream.decompress(body, MAX_BODY + 1)
            if not stream.eof or stream.unused_data:
                return None
        else:
            plain = body
    except (OSError, EOFError, zlib.error):
        return None
    return plain if len(plain) <= MAX_BODY else None


def _encoded(plain: bytes, encoding: str) -> bytes:
    if encoding == "identity":
        return plain
    return gzip.compress(plain, compresslevel=1) if encoding == "gzip" else zlib.compress(plain, level=1)
