import base64
import random
import string
import unicodedata

import pytest
import re2
from hypothesis import given, settings
from hypothesis import strategies as st

from tagwright.tagging.text.batch import Batch, Text
from tagwright.tagging.text.cleaning import html_text, unicode_form
from tagwright.tagging.text.cleaning.html_text import shown_text
from tagwright.tagging.text.cleaning.plain_text import plain, plain_parts


def words(text):
    return " ".join(plain(text).replace("|", " ").split())


def read_words(body):
    """Those that are in no aside."""
    batch = Batch([Text("", body)])
    spans = zip(batch.tokens.start, batch.tokens.end, batch.aside, strict=True)
    return " ".join(batch.joined[start:end] for start, end, aside in spans if not aside)


@pytest.mark.parametrize(
    ("stored", "read"),
    [
        ("<div>one<div>two</div>three</div><p>f<b>ou</b>r", "one two three four"),
        ("<p>Load the <script> element last.</p><p>Then test.</p>", "Load the <script> element last. Then test."),
        ("<p><style> blocks slow a page.</p>", "<style> blocks slow a page."),
        ("Use `<style>` or `</style>` and <b>go</b>", "Use `<style>` or `</style>` and go"),
        ("An arrow <!-- points left", "An arrow <!-- points left"),
        ("<p>Sold to <Main Street Bank> today</p>", "Sold to <Main Street Bank> today"),
        ("<p>A <textarea> holds a <b>draft</b>.</p>", "A <textarea> holds a draft."),
        ("<p>Tea</p><script>if (a<b) x('</p>')</script><script src='a.js'/><p>time</p>", "Tea time"),
        ("<p>Tea</p><nav><a href=/>Home</a></nav><footer>Imprint</footer><p hidden>x</p>", "Tea"),
        ("<!doctype html><title>Site</title><div class=sidebar>Menu</div><main><h1>Tea</h1></main>Legal", "Tea"),
        ("<html><head><title>Tea</title></head><body><div role=navigation>Next</div>Leaves", "Tea Leaves"),
        ("<entry><name>Tea</name><note><![CDATA[<p>Leaves</p>]]></note></entry>", "Tea Leaves"),
        ("&amp;lt;p&amp;gt;Tea &amp;lt;em&amp;gt;time&amp;lt;/em&amp;gt;&amp;lt;/p&amp;gt;", "Tea time"),
        ("<p>&lt;span class=&quot;a&quot;&gt;Tea&lt;/span&gt;</p>", "Tea"),
        ('---\nlayout: post\ntitle: "Green tea"\nnav_order: 2\n---\nLeaves', "Green tea Leaves"),
        ('+++\ndraft = true\ntitle = "Tea"\n+++\nLeaves', "Tea Leaves"),
        ("---\nA rule above prose\n---\nLeaves", "--- A rule above prose --- Leaves"),
        ('Tea {{< figure src="a.png" >}} {{% note %}}time{{% /note %}} {{ site.url }}', "Tea time"),
        ("{% comment %}todo{% endcomment %}Tea {% if a %}time{% endif %}", "Tea time"),
        ("## Tea {#tea-anchor}\n[Go](a.md){: .btn }", "## Tea [Go]"),
        ("import Tabs from '@theme/Tabs';\n\n<Tabs>\n<Tab v={{a: 1}} x>Tea</Tab>\n</Tabs>\n<Chart a={b} />", "Tea"),
        ("export const meta = {\n  a: 1,\n}\n\n:::tip\nTea {/* todo */}\n:::", "Tea"),
        ("import duties on tea are 'high' now", "import duties on tea are 'high' now"),
        ('[av_box size="2"]Tea[/av_box] [gallery] [sic] [1] [a link](x_y)', "Tea [sic] [1] [a link]"),
        ("See :py:class:`~a.b.Kettle` and :ref:`the guide <guide-1>`.", "See Kettle and the guide."),
        (".. _tea:\n\n.. toctree::\n   :maxdepth: 2\n\n   intro\n\n.. note:: Boil it.\n\n   Wait.", "Boil it. Wait."),
        ("TEA(1)   User Commands   TEA(1)\n\nNAME\n   tea\n\nAUTHOR\n   Ann\n\nGNU 1   2020   TEA(1)\n", "tea"),
        ("<html><title>Tea | Shop</title><div id=header>Shop</div><p>Leaves", "Tea Leaves"),
        ("N\bNA\bAM\bME\bE _\bl_\bs", "NAME ls"),
    ],
)
def test_markup_is_read_as_its_text(stored, read):
    assert words(stored) == read


@pytest.mark.parametrize(
    "code",
    ["<p>Tea</p><pre>kettle()</pre>", "Tea::\n\n  kettle()\n", "Tea\n{% highlight c %}\nkettle()\n{% endhighlight %}"],
)
def test_code_is_set_aside_in_any_markup(code):
    assert read_words(code) == "Tea"


def test_stored_text_is_shown_with_only_real_html_parsed():
    for text in ("Use <script> or {name}, *not* &amp; or <user>", "List<String> a<b", "`<b>x</b>`"):
        assert shown_text(text) == text
    assert shown_text("<h1>Tea</h1><p>a &amp;\n b</p><pre>x\n  y</pre>").split("\n\n")[1:3] == ["Tea", "a & b"]


@pytest.mark.parametrize(
    ("stored", "read"),
    [
        ("The photo-\n  synthesis of the zorbo-\r\nplankton", "The photosynthesis of the zorboplankton"),
        ("A well-\nknown and long-\nterm plan for the data-\nbase", "A well-known and long-term plan for the database"),
        ("The pre- and post-war COVID-\n19 e-\nmail", "The pre- and post-war COVID-19 e-mail"),
        ("The data-\nset is a dataset, a time-\nline a time-line", "The dataset is a dataset, a time-line a time-line"),
        ("THE DESALI-\nNATION PLANT", "THE DESALINATION PLANT"),
        (
            "Der Ein-\nund Ausgang der Haus-\ntür in Baden-\nWürttemberg",
            "Der Ein- und Ausgang der Haustür in Baden-Württemberg",
        ),
        ("Die Kranken- versicherung ist teuer", "Die Krankenversicherung ist teuer"),
        (
            "The film was long- the seats were hard- Spielberg- he slept",
            "The film was long- the seats were hard- Spielberg- he slept",
        ),
        ("Le gouver-\nnement est peut-\nêtre là", "Le gouvernement est peut-être là"),
        ("Новое прави-\nтельство работает", "Новое правительство работает"),
        ("The of ﬁ ce staﬀ saw a signi ﬁcant ﬂ ood", "The office staff saw a significant flood"),
        ("The traffi c on wifi networks", "The traffic on wifi networks"),
        ("The (cid:12)lter is new", "The is new"),
        ("S u m m a r y of plan B", "of plan B"),
    ],
)
def test_broken_words_are_mended_and_true_hyphens_stay(stored, read):
    assert words(stored) == read


@pytest.mark.parametrize(
    ("text", "joined"),
    [
        ("The town has bought a heat\npump for the new school.", True),
        ("   The town has, at long last, bought a very large heat\r\n   pump for the new school", True),
        ("> > The talks were hosted by the World\n> > Bank in a hotel near the port.", True),
        ("- The town has bought a large heat\n  pump for the new school.", True),
        ("Die Stadt setzt, wie alle, auf künstliche\nIntelligenz in der neuen Schule.", True),
        ("研究团队在沿海城市测试了新的人工智\n能系统。", True),
        ("# The town has bought a large heat\npump prices fall again.", False),
        ("Town buys heat pumps\nSchool boards across the whole county have welcomed the plan.", False),
        ("The council opens a school in New York\nThe building cost a lot of money.", False),
        ("- Check the valve of the boiler\n- Clean the burner.", False),
        ("1. Check the valve of the old boiler\npump seals wear out quickly.", False),
        ("Click here for coupons\n and so is the pump.", False),
        ("two cups of brown rice\nfresh coriander leaves", False),
        ("> The town has bought a large heat\npump prices are high.", False),
        ("人工智能\n研究团队在沿海城市测试了新的系统。", False),
    ],
)
def test_wrapped_lines_run_on_but_headings_and_items_do_not(text, joined):
    assert ("\n" not in plain(text)) == joined


def test_spaces_that_part_chinese_words_on_purpose_stay():
    assert plain("人工智能 机器学习 深度学习") == "人工智能 机器学习 深度学习"


def test_a_papers_furniture_is_not_read():
    page = "The glacier lost more ice than it gained. " * 25
    pages = "".join(f"{page}\n\nJournal of Cold Places {number}\n\n" for number in (7, 8, 9))
    cited = "".join(f"[{n}] K. Osei. Moraine dating. Boreas, 200{n}.\n" for n in range(4))
    front = "Glacier Retreat\nAnna Berg, Luis Ortega and Mei Tan\nUniversity of Tromsø\n\nAbstract\n"
    read = set(read_words(f"{front}{pages}References\n{cited}\nAppendix A\nCrevasse maps").split())
    assert {"Retreat", "glacier", "Crevasse"} <= read
    assert not read & {"Journal", "Ortega", "Tromsø", "Moraine"}


@pytest.mark.parametrize(
    "text",
    [
        "Your temporary password is {}.",
        "The password for the guest network is {} until May",
        "We reset the password. The new one is {}",
        "Use {} as your new password",
        "Your password:\n\n{}\n",
        "login: ann password {}",
        "I changed my password from {} to another",
        "It rejects the token {} today",
        "redis://ann:{0}@cache fails, yet {0} is right",
        "CREATE USER ann IDENTIFIED BY '{}';",
        "Your verification code: {}",
        "export DB_PASSWORD={}",
        "SMTP_PASS={}",
        "Server=db1;Pwd={};Port=5",
        '{{"clientSecret": "{}", "a": 1}}',
        "api_key: {}",
        "mysql --password={} shop",
        "mysql -u root -p{} shop",
        "curl -u ann:{} host",
        "Authorization: Bearer {}",
        "<user><password>{}</password></user>",
        "<tr><td>Password</td><td><b>{}</b></td></tr>",
        "**Password:** `{}`",
        "Ihr Passwort lautet {}.",
        "Votre mot de passe est {}",
        "您的密码是{}，请修改。",
        "Ваш пароль: {}",
        "I typed {0} twice, and then once more, with no luck at all. My password is {0}.",
    ],
)
def test_an_announced_secret_is_cut_out(text):
    for secret in ("Autumn2031", "plum7harbour", "Quince!Lantern"):
        assert secret[:4] not in plain(text.format(secret))


@pytest.mark.parametrize(
    "text",
    [
        "The password is swordfish.",
        "PASSWORD=swordfish",
        "Password: swordfish\nUser: ann",
        'The password is "old swordfish pie" now',
        "My passphrase is green swordfish battery staple.",
    ],
)
def test_a_secret_can_be_a_plain_word(text):
    assert "swordfish" not in plain(text)


def test_a_secret_of_the_body_is_cut_out_of_the_title():
    assert plain_parts("Autumn2031 fails", "My password is Autumn2031") == ("| fails", "My password is |")


@pytest.mark.parametrize(
    "text",
    [
        "Passwords are hashed with sha256, PBKDF2 or Argon2id, and the password is wrong.",
        "A password leak in log4j is CVE-2021-44228. The key is SHA-256.",
        "Cannot reset the password in Office365",
        "Turkey: Ankara. Hockey Euro2024x. Keywords: word2vec2, search",
        "The password manager KeePassXC2 fails after the Windows11 update. It is a key player in COVID19 tracing.",
        "Password reset: the mail never comes. The secret is patience. Token: an overview of OAuth2",
        "YBa2Cu3O7 and Bi2Sr2CaCu2O8 with H1N1 on x86_64-linux-gnu",
        "getElementsByTagNameNS, XMLHttpRequest2, Int32ToUtf8String and ECDHE-RSA-AES256-GCM-SHA384",
    ],
)
def test_technical_names_and_talk_of_passwords_stay(text):
    assert plain(text) == text


def test_keys_and_tokens_are_known_by_their_shape():
    draw = random.Random(0)
    alphabets = [string.ascii_letters + string.digits, "0123456789abcdef", string.ascii_letters + string.digits + "-_"]
    keys = ["".join(draw.choices(alphabet, k=size)) for alphabet in alphabets for size in (32, 40) for _ in range(50)]
    claims = (base64.urlsafe_b64encode(part).decode().rstrip("=") for part in (b'{"alg":"none"}', b'{"a":1}', b"sig"))
    for key in [*keys, ".".join(claims), "AKIA" + "EXAMPLE" * 2 + "XX"]:
        assert words(f"It sends {key} twice") == "It sends twice"


PIECES = [
    "<p>",
    "</p>",
    "<script>",
    "<pre>",
    "<a b='",
    "<!--",
    "&lt;/",
    "`",
    "{%",
    "{{",
    "}}",
    "[a_b]",
    "---\n",
    ".. a::",
]
PIECES += [
    *'\n\f\0 >-:="中。ﬁ\u00adé\ud800',
    "word",
    "password",
    " is ",
    "aB3dE5gH7jK9",
    "(cid:1)",
    "a b c d e",
    "\n  ",
]


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_is_cleaned_and_its_title_stays_its_title(text):
    title, body = plain_parts("Kettle", f"{text}\n\n")
    assert title == "Kettle" and "Kettle" not in body


def test_the_short_cuts_to_the_normal_form_change_nothing():
    usual = re2.sub(unicode_form.UNUSUAL, "", "".join(map(chr, [*range(0xD800), *range(0xE000, 0x20000)])))
    assert unicode_form.narrowed("a".join(usual)) == unicodedata.normalize("NFKC", "a".join(usual))
    chance, pieces = (
        random.Random(0),
        ["，", ",", "e", "\u0301", "\u0338", "＜", "ｶ", "ﾞ", "℃", "中", "ᄀ", "ᅡ", "é", "（"],
    )
    for _ in range(3000):
        text = "".join(chance.choices(pieces, k=chance.randrange(8)))
        assert plain(text) == unicode_form.normal(text) == unicodedata.normalize("NFKC", text)


def test_line_breaks_alone_are_read_as_the_parser_reads_them():
    pieces = [
        "<br>",
        "<br/>",
        "<br />",
        "word",
        " ",
        "\n",
        "\r",
        "\t",
        "\f",
        "\xa0",
        ">",
        "&",
        "amp;",
        "`",
        "<",
        "é",
        "]]",
    ]
    chance = random.Random(0)
    for _ in range(5000):
        text = "".join(chance.choices(pieces, k=chance.randrange(9)))
        assert html_text._parsed(text, "```") == html_text._by_parser(text, "```")
