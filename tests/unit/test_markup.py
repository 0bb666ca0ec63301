import pytest
from hypothesis import given
from hypothesis import strategies as st

from memoryops.sources import markdown
from memoryops.sources.jira import markup as jira
from memoryops.sources.payload import Payload
from memoryops.sources.slack import markup as slack


def of_slack(text):
    return slack.plain(text, lambda name: {"U1": "dba"}.get(name, name))


def of_jira(value):
    return jira.plain(Payload(value))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<@U1> <@U2> <#C1|ops> <!here> <!subteam^S1|@web>", "@dba @U2 #ops @here @web"),
        ("<https://a.example/_b_?c=1&amp;d|the *doc*>", "the doc (https://a.example/_b_?c=1&d)"),
        ("*bold* _it_ ~no~ snake_case_name 2*3*4", "bold it (struck out: no) snake_case_name 2*3*4"),
        ("```a &lt;b&gt; *c*``` `_d_`", "a <b> *c* _d_"),
        ("_see <https://a.example/c>_", "see https://a.example/c"),
        ("&gt; said &lt;@U1&gt; &amp;lt;", "said <@U1> &lt;"),
        (":+1::skin-tone-2: at 10:15:00 in std::io::Read", "(+1) at 10:15:00 in std::io::Read"),
    ],
)
def test_slack(text, expected):
    assert of_slack(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "h2. Cause\n*Bold* _it_ {{max_pool_size}} {color:red}hot{color}",
            "Cause\nBold it max_pool_size hot",
        ),
        (
            "[doc|https://a.example] [~dba] !shot.png|thumbnail! a[0]",
            "doc (https://a.example) @dba shot.png a[0]",
        ),
        ("{code:java}\n*p* = a[b|c];\n{code}\n{noformat}_x_{noformat}", "*p* = a[b|c];\n\n_x_"),
        ("* one\n** two\n# three", "- one\n- two\n- three"),
        ("||a||b||\n|1|2|", "a | b\n1 | 2"),
        ("logs/*/a_b_c/*.txt \\[x\\] {*}y{*}", "logs/*/a_b_c/*.txt [x] y"),
        ("{panel:title=Cause}[doc |\xa0https://a.example]{panel}", "Cause\ndoc (https://a.example)"),
        ("a[#1] C:\\Users\\_x {{one\ntwo}}", "a[#1] C:\\Users\\_x one\ntwo"),
        (None, ""),
    ],
)
def test_jira_wiki(text, expected):
    assert of_jira(text) == expected


def test_jira_document():
    def node(kind, *content, **more):
        return {"type": kind, "content": list(content), **more}

    linked = node("text", text="this", marks=[{"type": "link", "attrs": {"href": "https://a.example"}}])
    first = node("paragraph", node("mention", attrs={"text": "@dba"}), node("text", text=" see "), linked)
    items = node("bulletList", node("listItem", node("paragraph", node("text", text="*one*"))))
    assert of_jira(node("doc", first, items)) == "@dba see this (https://a.example)\n- *one*"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "**Bold** `a*b` [doc](<https://a.example/é>) ![shot](x.png)",
            "Bold a*b doc (https://a.example/é) shot",
        ),
        ("Edit __init__.py for List<String><br>", "Edit __init__.py for List<String>"),
        ("```py\n# *kept*\n```\n- one\n- two", "# *kept*\n\n- one\n- two"),
        ("<!-- Say why -->\n## Why\nSpeed.\n## Risks\n\n## Logs\n_No response_", "Why\n\nSpeed."),
        ("## It was DNS\n## Fix\nx\n## Do not merge", "It was DNS\n\nFix\n\nx\n\nDo not merge"),
        ("[ERROR]: failed\n\n~~Redis~~ PG", "[ERROR]: failed\n\n(struck out: Redis) PG"),
        ('<a href="https://a.example">doc</a>', "(https://a.example) doc"),
        ("|a|b|\n|-|-|\n|1|2|", "a | b\n1 | 2"),
        ("<details><summary>More</summary>\n\nx &amp; y\n</details>", "More\n\nx & y"),
    ],
)
def test_markdown(text, expected):
    assert markdown.plain(text) == expected


@given(st.lists(st.sampled_from([*"*_`<>|[]{}!#\n :-\\", "```", "{code}", "{{", "}}", "<@", "a", "&gt;"])))
def test_no_markup_is_an_error_or_costs_a_following_word(parts):
    for convert in (of_slack, of_jira):
        assert "walrus" in convert("".join(parts) + "\n\nwalrus")
    assert "walrus" in markdown.plain("walrus\n\n" + "".join(parts))
