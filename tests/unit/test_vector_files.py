"""Files of word vectors, as the libraries that define them write them and as people save them."""

import gzip

import fasttext
import numpy as np
import pytest

from tagwright.errors import TagwrightError
from tagwright.tagging.embeddings import hub
from tagwright.tagging.embeddings.rows import summed_rows, unit
from tagwright.tagging.embeddings.vectors import open_vectors, prepared
from tagwright.tagging.text.word_hashes import hash_words

gensim = pytest.importorskip("gensim")
FastText, KeyedVectors = gensim.models.FastText, gensim.models.KeyedVectors
save_facebook_model = gensim.models.fasttext.save_facebook_model

WORDS = ["oven", "Paris", "网络", "2024"]
MATRIX = np.random.default_rng(0).normal(size=(4, 6)).round(4).astype(np.float32)
GLOVE = "".join(f"{word} {' '.join(map(str, row))}\n" for word, row in zip(WORDS, MATRIX, strict=True))


def opened(tmp_path, content):
    (path := tmp_path / "vectors").write_bytes(content.encode() if isinstance(content, str) else content)
    return open_vectors(prepared(path))


@pytest.mark.parametrize(
    "content",
    [
        GLOVE,
        "4 6\n" + GLOVE.replace("\n", " \n"),
        "\ufeff4 6\r\n" + GLOVE.replace("\n", "\r\n\r\n"),
        GLOVE.replace(" ", "\t"),
        GLOVE + ". . . 1 2 3 4 5 6\n\xa0 1 2 3 4 5 6",
        gzip.compress(GLOVE.encode()),
    ],
    ids=["glove", "vec", "windows", "tabs", "words with spaces", "gzip"],
)
def test_text_files(tmp_path, content):
    vectors = opened(tmp_path, content)
    assert (vectors.of(["OVEN", "paris", "網絡", "2024"]) == MATRIX).all()
    assert not vectors.of(["unknown"]).any()
    assert vectors.of([]).shape == (0, 6)


def test_word2vec_binary(tmp_path):
    theirs = KeyedVectors(6)
    theirs.add_vectors(WORDS, MATRIX)
    theirs.save_word2vec_format(str(path := tmp_path / "w.bin"), binary=True)
    assert (open_vectors(path).of(WORDS) == MATRIX).all()
    hashes, vectors = open_vectors(path).commonest(2)
    assert (hashes == hash_words(WORDS[:2])).all() and (vectors == MATRIX[:2]).all()
    with pytest.raises(TagwrightError, match="cut short"):
        opened(tmp_path, path.read_bytes()[:-9])


def test_fasttext_binary_gives_fasttexts_own_vectors_also_for_unseen_words(tmp_path):
    model = FastText([["oven", "stove", "网络", "café"]] * 20, vector_size=8, bucket=300, min_count=1, workers=1)
    save_facebook_model(model, path := str(tmp_path / "f.bin"))
    words, theirs = ["oven", "ovens", "网络", "网络层", "café", "x"], fasttext.load_model(path)
    expected = [theirs.get_input_matrix()[theirs.get_subwords(word)[1]].mean(axis=0) for word in words]
    assert open_vectors(tmp_path / "f.bin").of(words) == pytest.approx(np.array(expected), abs=1e-6)


def test_the_lower_case_spelling_wins(tmp_path):
    assert opened(tmp_path, "Apple 1 1\napple 2 2\nAPPLE 3 3").of(["Apple"]).tolist() == [[2, 2]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no words"),
        ("My own word vectors\n" + GLOVE, "line 1"),
        (GLOVE + "short 1 2 3 4 5\n", "line 5"),
        (GLOVE + "2025 1 2 3 4 5\n", "line 5"),
        (GLOVE + "long 1 2 3 4 5 6 7\n", "line 5"),
        (GLOVE.replace(" ", ","), "line 1"),
        ("9 6\n" + GLOVE, "4 of its 9 words"),
        ("oven 1 nan\n", "'oven'"),
        (b"PK\x03\x04", "unpack"),
        (gzip.compress(GLOVE.encode())[:-20], "ended"),
    ],
    ids=range(10),
)
def test_a_broken_file_is_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(TagwrightError, match=cause):
        opened(tmp_path, content)


def test_a_missing_file_is_not_looked_for_on_the_hub():
    with pytest.raises(TagwrightError, match=r"no file 'wiki\.vec'"):
        prepared("wiki.vec")


def test_the_default_vectors_know_english_and_chinese():
    words = unit(open_vectors(prepared(hub.MULTILINGUAL_MODEL)).of(["network", "cat", "网络", "猫"]))
    assert (words[:2] @ words[2:].T).argmax(axis=1).tolist() == [0, 1]


@pytest.mark.parametrize("kind", [np.float32, np.float16])
def test_rows_are_summed_as_numpy_sums_them(kind):
    table, rows = MATRIX.astype(kind), [[3, 0, 3], [], [1]]
    sums, counts = summed_rows(table, rows)
    assert (sums == [table[own].sum(axis=0, dtype=np.float32) for own in rows]).all()
    assert counts.tolist() == [[3], [0], [1]]
