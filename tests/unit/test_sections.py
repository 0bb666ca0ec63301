import pytest
from hypothesis import given
from hypothesis import strategies as st

from memoryops.documents import front_matter
from memoryops.documents.sections import CHUNK_CHARACTERS, Markdown

PIECES = [
    "# one",
    "## two",
    "```",
    "~~~",
    "",
    "",
    "- item",
    "  text",
    "    code",
    "> quote",
    "[a]: /b",
    "<div>",
    "===",
    "| a |",
    "|-|",
    "word " * 400,
]


def test_chunks_follow_headings_and_a_comment_in_code_is_none():
    text = "intro\n\n# A\n\n## B {#b}\n\n```sh\n# comment\n```\n\n### Bare\n\nC\n---\nlast"
    assert [(chunk.headings, chunk.text) for chunk in Markdown(text).chunks] == [
        ((), "intro"),
        (("A", "B"), "```sh\n# comment\n```"),
        (("A", "B", "Bare"), ""),
        (("A", "C"), "last"),
    ]
    assert Markdown("\ufeff" + text.replace("\n", "\r\n")).chunks == Markdown(text).chunks


@pytest.mark.parametrize("indent", ["", "   "], ids=["alone", "in a list"])
def test_prose_is_cut_and_code_is_not(indent):
    code = "".join(f"{indent}{line}\n" for line in ["```", *["run --it", ""] * 900, "```"])
    prose = "A sentence of prose. " * 300
    texts = [chunk.text for chunk in Markdown(f"# A\n\n{prose}\n\n1. Do:\n\n{code}\n{prose}").chunks]
    assert [code.strip() in text for text in texts if len(text) > CHUNK_CHARACTERS] == [True]


@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_no_word_is_lost(lines):
    chunks = Markdown("\n".join(lines)).chunks
    kept = " ".join(" ".join([*chunk.headings, chunk.text]) for chunk in chunks)
    for word in ("one", "two", "item", "text", "code", "quote", "/b", "div", "word"):
        assert kept.count(word) >= " ".join(lines).count(word)


@pytest.mark.parametrize(
    "front",
    [
        "---\ntitle: 'On: call'\ntags: a, b\nstatus: accepted\nweight: 3\n---",
        '+++\ntitle = "On: call"\ntags = ["a", "b"]\nstatus = "accepted"\n+++',
    ],
)
def test_front_matter_gives_the_title_tags_and_notes(front):
    markdown = Markdown(f"{front}\nbody")
    assert (markdown.title, markdown.front_matter.tags) == ("On: call", ["a", "b"])
    assert [chunk.text for chunk in markdown.chunks] == ["status: accepted", "body"]


@pytest.mark.parametrize(
    "front",
    [
        "---\ntitle: [open\n---",
        "---\ntitle: open",
        "---\n- open\n---",
        "+++\nopen\n+++",
        "---\nopen:\n" + "- " * 5000 + "\n---",
    ],
    ids=range(5),
)
def test_broken_front_matter_is_kept_as_text_with_a_warning(front):
    markdown = Markdown(f"{front}\n\nbody")
    assert "front matter" in markdown.front_matter.warning
    assert "open" in str(markdown.chunks)


def test_front_matter_cannot_run_code_expand_or_spell_what_cannot_be_stored():
    bomb = "".join(f"k{n}: &k{n} [{f'*k{n - 1}, ' * 9}]\n" for n in range(1, 30))
    markdown = Markdown(
        f'---\nk0: &k0 [x]\n{bomb}title: "a\\0b\\ud800"\nrun: !!python/object/apply:os.getcwd []\n---\n'
    )
    assert (markdown.title, markdown.front_matter.notes) == ("a b?", "k0: x")


def test_front_matter_with_too_many_brackets_is_not_parsed():
    def with_lists(count):
        return "---\ntitle: Plan\nsteps: [" + "[]," * (count - 1) + "]\n---\nText"

    assert front_matter.split(with_lists(400)).title == "Plan"
    unread = front_matter.split(with_lists(401))
    assert (unread.body, "opens over 400 brackets" in unread.warning) == (with_lists(401), True)
