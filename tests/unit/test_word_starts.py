"""Chinese is segmented a batch at a time, and each text comes out as it would alone."""

import random

import pytest
import rjieba

from tagwright.tagging.text.batch import Batch, Text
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
