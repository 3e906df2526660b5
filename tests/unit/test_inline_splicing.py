import gzip
import json
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagwright.inline import rewriting, splicing
from tagwright.inline.rewriting import indexing
from tagwright.inline.splicing import stamped_bulk
from tagwright.inline.stamps import Stamp, Stamps

JSON = {"Content-Type": "application/json"}


class Naming:
    """Stamps each document with where it goes, to show what the parser made of the request."""

    def field(self, target, ingest):
        return "autotags"

    def stamp(self, target, documents, ingest):
        if target == "broken":
            raise RuntimeError("no model")
        return [{"to": f"{target}/{id}"} for id, _, _ in documents]


STAMPS = Stamps(Naming())


def spliced(document, stamp):
    return splicing.spliced(document, json.loads(document), Stamp("autotags", stamp))


def test_every_byte_of_the_document_stays():
    document = b' { "price" : 1.10,\n"big":12345678901234567890.123, "e":1E2, "s":"\\u00e9}" } \r'
    assert spliced(document, {"k": ["a"]}) == document[:-3] + b',"autotags":{"k":["a"]}} \r'
    assert spliced(b"{ }", {}) == b'{ "autotags":{}}'


def test_tags_that_a_document_brings_are_replaced():
    document = b'{"inner":{"autotags":1.0},"autotags":{"k":["old"]},"price":1.10}'
    assert spliced(document, {"k": ["new"]}) == document.replace(b"old", b"new")


def test_a_repeated_key_is_left_for_the_engine_to_refuse():
    document = b'{"a":1,"a":2,"autotags":{}}'
    assert spliced(document, {"k": []}) == document


values = st.recursive(
    st.none() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text() | st.just("autotags"), inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.dictionaries(st.text() | st.just("autotags"), values, max_size=4), st.sampled_from([None, 2]), st.booleans())
def test_any_document_gains_the_tags_and_nothing_else(document, indent, ascii_only):
    raw = json.dumps(document, indent=indent, ensure_ascii=ascii_only).encode()
    as_written = {"parse_float": str, "parse_int": str}
    assert json.loads(spliced(raw, {"k": ["é"]}), **as_written) == json.loads(raw, **as_written) | {
        "autotags": {"k": ["é"]}
    }


def test_only_whole_documents_in_a_bulk_change(monkeypatch):
    monkeypatch.setattr(splicing, "BATCH", 2)
    template = """
{"delete":{"_id":"1"}}
{"index":{"_id":7}}\r
{"index":{}@default/7}\r

{"update":{"_id":"2"}}
{"doc":{"text":"x"}}
{"create":{"_index":"other"}}
{"delete":{}@other/None}
{"index":{}}
not json
{"index":{}}

{"index":{"_index":"broken"}}
{"text":"x"}
{"index":{"_id":"é"}}
{"text":"x"@default/é}
"""
    body = expected = template
    for name in ("default/7", "other/None", "default/é"):
        body, expected = body.replace(f"@{name}", ""), expected.replace(f"@{name}", f',"autotags":{{"to":"{name}"}}')
    assert stamped_bulk(STAMPS, body.encode(), "default").decode() == expected


@pytest.mark.parametrize("tail", [b'{"upsert":{}}\n{}\n', b"[]\n", b"\xff\n", b'{"index":{}}', b'{"a":' * 10**5])
def test_a_malformed_bulk_is_not_touched(tail):
    body = b'{"index":{}}\n{"text":"x"}\n' + tail
    assert stamped_bulk(STAMPS, body, "default") == body


@pytest.mark.parametrize(
    ("method", "path", "headers", "expected"),
    [
        ("POST", "/_bulk", {"Content-Type": "application/x-ndjson; charset=UTF-8"}, (True, None, None)),
        ("PUT", "/a/_bulk/", {"Content-Type": "application/vnd.elasticsearch+x-ndjson; v=8"}, (True, "a", None)),
        ("PUT", "/a/_doc/x%2Fy+z", JSON, (False, "a", "x/y+z")),
        ("POST", "/a/_doc", JSON, (False, "a", None)),
        ("PUT", "/a/_create/_bulk", JSON, (False, "a", "_bulk")),
        ("POST", "/a/_update/1", JSON, None),
        ("POST", "/a/_doc/1/_update", JSON, None),
        ("POST", "/a/_doc/_search", JSON, None),
        ("GET", "/a/_doc/1", JSON, None),
        ("PUT", "/_template/_doc", JSON, None),
        ("POST", "/_bulk", {"Content-Type": "application/smile"}, None),
        ("POST", "/_bulk", JSON | {"Content-Encoding": "zstd"}, None),
        ("POST", "/_bulk", JSON | {"Authorization": "AWS4-HMAC-SHA256 Credential=x"}, None),
    ],
)
def test_which_requests_carry_documents(method, path, headers, expected):
    found = indexing(method, path, headers)
    assert (found and found[:3]) == expected


@pytest.mark.parametrize(("encoding", "codec"), [("gzip", gzip), ("deflate", zlib)])
def test_compressed_bodies(encoding, codec, monkeypatch):
    request = indexing("PUT", "/a/_doc/1", JSON | {"Content-Encoding": encoding})
    body = codec.compress(b'{"text":"xxxxxxxxxx"}')
    assert json.loads(codec.decompress(request.stamped(STAMPS, body)))["autotags"] == {"to": "a/1"}
    assert request.stamped(STAMPS, body[:-3]) == body[:-3]
    monkeypatch.setattr(rewriting, "MAX_BODY", 10)
    assert request.stamped(STAMPS, body) == body
