import pytest
from hypothesis import given
from hypothesis import strategies as st

from memoryops.core.redaction import redact, redact_json

# Put together here, so that no scanner takes this file for a leak.
RANDOM = "Zx81Qm4Lp0" * 4
KEY = "-----{} RSA PRIVATE KEY-----"


@pytest.mark.parametrize(
    "prefix",
    ["ghp_", "github_pat_", "glpat-", "xoxb-1-", "sk-", "sk-ant-", "sk_live_", "lin_api_", "AIza", "npm_"],
)
def test_a_token_is_known_by_its_prefix(prefix):
    assert redact(f"Use _{prefix}{RANDOM[:35]}, please.") == "Use _[REDACTED], please."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("id AKIA" + RANDOM[:16].upper(), "id [REDACTED]"),
        (f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM} expired", "[REDACTED] expired"),
        ("postgres://app:p@ss@db.example/main", "postgres://app:[REDACTED]@db.example/main"),
        ("postgres://me@corp.example:ab/c$d@db", "postgres://me@corp.example:[REDACTED]@db"),
        (f"https://{RANDOM}@git.example/a", "https://[REDACTED]@git.example/a"),
        ("**Password**: `abc123$xyz`", "**Password**: `[REDACTED]`"),
        ("*password:* hunter22", "*password:* [REDACTED]"),
        ("fs.secret.key=ab12cd34 DB_PASS=ab12cd34", "fs.secret.key=[REDACTED] DB_PASS=[REDACTED]"),
        ('{"password": "opensesame"}', '{"password": "[REDACTED]"}'),
        ("curl -u me:pw x --token ab12cd34", "curl -u me:[REDACTED] x --token [REDACTED]"),
        ("redis://:hunter@cache:6379", "redis://:[REDACTED]@cache:6379"),
        ("DB_PASSWORD=hunter22 and more", "DB_PASSWORD=[REDACTED] and more"),
        ("https://a.example/?password=opensesame&x=1", "https://a.example/?password=[REDACTED]&x=1"),
        (f'{{"api_key": "{RANDOM}"}}', '{"api_key": "[REDACTED]"}'),
        (f"aws_secret_access_key = {RANDOM}/a+b", "aws_secret_access_key = [REDACTED]"),
        (f"Authorization: Bearer {RANDOM}", "Authorization: Bearer [REDACTED]"),
        (f"https://hooks.slack.com/services/T1/B1/{RANDOM}", "https://hooks.slack.com/services/[REDACTED]"),
        (f"a\n{KEY.format('BEGIN')}\n{RANDOM}\nab==\n{KEY.format('END')}\nb", "a\n[REDACTED]\nb"),
        (f"{KEY.format('BEGIN')}\n{RANDOM}\n{RANDOM}\nIt was cut off.", "[REDACTED]\nIt was cut off."),
    ],
)
def test_a_secret_goes_and_what_is_around_it_stays(text, expected):
    assert redact(text) == redact(expected) == expected


@pytest.mark.parametrize(
    "text",
    [
        "The token: expired yesterday. Reset your password: https://a.example/reset",
        "secret = load_secret2(name); max_token=4096000; password=${PASSWORD1}",
        "Commit 4be91c07aa314be91c07aa314be91c07aa314be9 fixes task-runner-for-the-nightly-export",
        "https://a.example:8080/@someone and git@github.example:acme/api.git",
        "Expired token: OPS-1234. Rotate the secret: https://git.example/a/b/pull/123",
        "http://localhost:8080?user=a@b.example and http://[::1]:80/@x",
        "The bearer of bad news",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


def test_a_field_is_known_by_its_name():
    given = {"a": [{"client_secret": "plain", "token": None}], "tokens": "12"}
    assert redact_json(given) == {"a": [{"client_secret": "[REDACTED]", "token": None}], "tokens": "12"}


@given(
    st.lists(st.sampled_from(["token", "=", ": ", "://", "@", "a1b2c3d4", "Bearer ", '"', "ghp_", RANDOM]))
)
def test_redacting_twice_changes_nothing_more(parts):
    once = redact(" ".join(parts))
    assert redact(once) == once
