"""Chinese is segmented a batch at a time, and each text comes out as it would alone."""

import random

import numpy as np
import pytest
import rjieba

from tagwright.tagging.categories.sparse.clusters import CLUSTERS_FILE
from tagwright.tagging.categories.sparse.longest_match import classifier_tokens
from tagwright.tagging.text.batch import Batch, Text
from tagwright.tagging.text.characters import characters, code_points, string
from tagwright.tagging.text.tokens import word_starts

CHINESE = ["发展", "现代物流", "体系", "南京市长江大桥", "研究生命起源", "贯流风机", "的", "。"]
OTHERS = ["これは日本語の文章です", "ภาษาไทยง่าย", "heat pump ", "\n", "，", ""]


def words(texts):
    batch = Batch(texts)
    first, start, end = (array.tolist() for array in batch.tokens[:3])
    return [[batch.joined[start[t] : end[t]] for t in range(first[n], first[n + 1])] for n in range(len(texts))]


def made_of(pieces, chance):
    return "".join(chance.choices(pieces, k=chance.randrange(12)))


@pytest.mark.parametrize("piece", [7, 30, 50_000])
def test_a_text_is_cut_alike_wherever_it_stands(piece, monkeypatch):
    monkeypatch.setattr(word_starts, "_PIECE", piece)
    chance = random.Random(piece)
    texts = [Text(made_of(CHINESE, chance), made_of(CHINESE + OTHERS, chance)) for _ in range(200)]
    assert words(texts) == [words([text])[0] for text in texts]


def test_the_words_are_jiebas():
    chance = random.Random(0)
    bodies = [made_of(CHINESE, chance) for _ in range(200)]
    expected = [[word for word in rjieba.cut(body) if word != "。"] for body in bodies]
    assert words([Text("", body) for body in bodies]) == expected


def longest_matches(body, listed):
    found = []
    while body:
        found.append(next(body[:length] for length in (4, 3, 2, 1) if length == 1 or body[:length] in listed))
        body = body[len(found[-1]) :]
    return [word for word in found if word != "。"]


def test_a_classifier_reads_the_longest_listed_words():
    with np.load(CLUSTERS_FILE) as stored:
        listed = stored["words"].tobytes().decode("utf-16-le").split()
    listed = {string(characters().folded.take(code_points(word))) for word in listed} & set(listed)
    chance, pieces = random.Random(0), [*CHINESE, *sorted(listed)[::97]]
    batch = Batch([Text("", made_of(pieces, chance)) for _ in range(2000)])
    first, start, end = classifier_tokens(batch, matched=True)[:3]
    for number, text in enumerate(batch.texts):
        found = [batch.joined[start[token] : end[token]] for token in range(first[number], first[number + 1])]
        assert found == longest_matches(text.body, listed)


def test_a_classifier_shares_the_tokens_of_text_without_chinese():
    batch = Batch([Text("", piece) for piece in OTHERS])
    assert classifier_tokens(batch, matched=True) is batch.script_tokens
