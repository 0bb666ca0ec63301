import pytest
from hypothesis import given
from hypothesis import strategies as st

from memoryops.domain.entities import entities_of
from memoryops.platform.models.passages import split_passages
from memoryops.retrieval.excerpts import excerpt
from memoryops.search.analyser import analyse


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("The deploys were failing", {"deploy", "fail"}),
        ("the project's café", {"project", "cafe"}),
        ("ENG-123", {"eng", "123", "eng-123"}),
        ("parseHTTPHeader", {"pars", "http", "header", "parsehttphead"}),
        ("src/db_pool.py", {"src", "db", "pool", "py", "db_pool", "db_pool.py", "src/db_pool.py"}),
        ("接続エラー", {"接続", "続エ", "エラ", "ラー", "接", "続"}),
        ("हिन्दी", {"हिन्दी"}),
        ("To be", {"to", "be"}),
        ("?!", set()),
    ],
)
def test_terms(text, terms):
    assert set(analyse(text)) == terms


def test_a_ticket_is_found_inside_a_branch_name():
    assert "eng-123" in analyse("fix/ENG-123-pool-size")


@given(st.text())
def test_any_text_gives_terms_that_fit_the_index(text):
    assert all(0 < len(term) <= 100 and "\0" not in term for term in analyse(text * 30))


def test_entities_are_read_from_text_without_the_usual_false_ones():
    text = "@ops-lead and @acme/sre: OPS-7 fixes #12 and x/y#3 in lib/a.py."
    text += " UTF-8, a@b.io, https://c.io/d.html#4, &#39;"
    assert {(entity.entity_type, entity.value) for entity in entities_of(text, [], "o/r")} == {
        ("person", "ops-lead"),
        ("team", "acme/sre"),
        ("ticket", "OPS-7"),
        ("ticket", "o/r#12"),
        ("ticket", "x/y#3"),
        ("file", "lib/a.py"),
    }


@given(
    st.lists(st.sampled_from(["word ", "End. ", "\n", "日本語。", "x" * 90]), max_size=200).map("".join),
    st.integers(8, 60),
)
def test_passages_fit_and_lose_nothing(count_tokens, text, limit):
    passages = split_passages(text, count_tokens, limit)
    assert "".join(passages) == text
    assert all(count_tokens(passage) <= limit for passage in passages)


@given(st.integers(0, 300), st.integers(0, 300), st.sampled_from(["Filler text. ", "word ", "字", "\n"]))
def test_an_excerpt_is_short_and_holds_the_match(before, after, filler):
    shown = excerpt(f"{filler * before} needle {filler * after}", {"needl": 1.0})
    assert "needle" in shown
    assert len(shown) <= 302


def test_a_texts_vector_does_not_depend_on_what_is_embedded_with_it(embedder):
    texts = ["The pool is full.", "The moon is new.", "A cat is asleep."]
    assert embedder.embed_documents(texts) == [embedder.embed_documents([text])[0] for text in texts]
