"""A small index whose tags are chosen by the test, so that what searches should find can be worked out by hand."""

from support.feeds import create, put

MARKUP = '<img src=x onerror="document.title=1">'
ODD_TAGS = ["c++", "c#", ".net", 'a:b "c" \\d', "(x|y)*", MARKUP]

BOOKS = {
    "1": (
        "Heat pumps in winter",
        "Heat pumps warm houses. A heat pump needs power.",
        ["heat pump", "winter"],
        "Energy",
    ),
    "2": ("Solar panels", "<p>Solar panels can <b>power</b> a heat pump.</p>", ["solar panel", "heat pump"], "Energy"),
    "3": ("Winter gardens", "Kale keeps growing in winter.", ["winter", "kale"], "Garden"),
    "4": ("神经网络入门", "神经网络是机器学习的一种模型，常用于图像识别。", ["神经网络", "机器学习"], "Éducation"),
    "5": ("学校的机房", "机房里的仪器供学生练习使用。", ["机房"], "Éducation"),
    "odd/id?": ("<b>&lt;script&gt;alert(1)&lt;/script&gt;</b>", "Notes on C++ and .NET.", ODD_TAGS, "Garden"),
}
FILLER = 25


def fill_library(engine, index, shards=2):
    """Also makes the alias INDEX-energy, which shows only that shelf."""
    keyword = {"type": "keyword"}
    tags = {"properties": {"keywords": keyword, "categories": keyword}}
    create(
        engine,
        index,
        shards,
        properties={"autotags": tags, "shelf": keyword, "text": {"type": "text", "analyzer": "english"}},
    )
    books = BOOKS | {f"f{n}": (f"Ledger {n}", "Routine accounts.", ["ledger"], "Records") for n in range(FILLER)}
    documents = {
        id: {
            "title": title,
            "text": text,
            "shelf": shelf,
            "owner": "private@example.org",
            "autotags": {"keywords": keywords, "categories": [shelf]},
        }
        for id, (title, text, keywords, shelf) in books.items()
    }
    put(engine, index, documents)
    engine.request("PUT", f"/{index}/_alias/{index}-energy", {"filter": {"term": {"shelf": "Energy"}}})
