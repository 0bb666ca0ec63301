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


@pytest.mark.parametrize(
    "text",
    [
        "Mount the secret: orders-cache-v3 in each pod.",
        "Buttons take the token: spacing-large-200.",
        "The theme token: colorBrand600 is new, and design token: grey900 is old.",
        "**Secret**: `ingress-tls-2025`",
        'secret: "grafana-admin"',
        "existingSecret: redis-auth-v2",
        "kubectl describe --secret=registry-login",
        "The signing_key: release-2025-q3 expires in May.",
        "Read arn:aws:secretsmanager:eu-west-1:123456789012:secret:orders/db-Xy12Zq first.",
        "DB_PASSWORD=arn:aws:ssm:eu-west-1:123456789012:parameter/db",
        "password: /run/secrets/db_login_v2",
        "private_key: ~/.ssh/id_rsa4096 or private_key=certs/server-2025.pem",
        "client_secret: prod/oauth2/github and token: op://infra/ci-bot/field1",
        "api_key: STRIPE_KEY_V2, or token = process.env.S3_UPLOAD_TOKEN",
        "next-token: v1.12.3 and jsonwebtoken: 9.0.0-beta.1",
        "db_secret: Orders-DB-v3, secret: app-tls-01, secret: 'prod-orders-database-login'",
        "secret: projects/123456789012/secrets/orders/versions/3",
        "Rotated the secret: 2025-03-01",
    ],
)
def test_the_name_of_a_secret_stays(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("password: {}", "orders-cache-v3"),
        ("password: {}", "purple-otter-lamp"),
        ("password: {}", "admin/admin123"),
        ("password: {}", "ADMIN_PASS_123"),
        ("DB_PASS={}", "summer-rain-2025"),
        ("login --password {}", "summer-rain-2025"),
        ("passphrase = '{}'", "purple otter lamp river"),
        ('passphrase: "{}"', "opensesame"),
        ("secret: {}", "hunter22"),
        ("secret: {}", "Summer-2025"),
        ("secret: {}", "purple-otter-lamp-river-7"),
        ("secret: {}", "abcd-1234-efgh"),
        ("token: {}", "kive-7x2q-mo41-qrst"),
        ("token: {}", "live_qzkxwvbtaemrpd42"),
        ("the client secret: {} works", "purple-otter-42"),
        ("JWT_SECRET={}", "purple-otter-42"),
        ("api_key: {}", "purple-otter-42"),
        ("https://a.example/?token={}", "purple-otter-42"),
        ("token: {}", "7c9e6679-7425-40de-944b-e07fc1f90ae7"),
        ("design token: {}", RANDOM),
        ("k8s secret: {}", f"live-{RANDOM}"),
        ("secret: {}", f"/{RANDOM}/data"),
        ("secret: {}", "glpat-" + "word-" * 5 + "v2"),
        ("arn:aws:iam::1:user/ci,token={}", RANDOM),
    ],
)
def test_a_credential_goes_though_it_is_much_like_a_name(template, secret):
    assert redact(template.format(secret)) == template.format("[REDACTED]")


def test_a_field_that_only_names_a_secret_stays():
    names = {"secret": "orders-cache-v3", "design_token": "primary", "api_key": "/etc/keys/stripe"}
    secrets = dict.fromkeys(["password", "client_secret", "token", "Authorization"], "orders-cache-v3")
    secrets |= {"design-token": RANDOM, "k8s_secret": RANDOM, "Secret": "opensesame"}
    assert redact_json(names | secrets) == names | dict.fromkeys(secrets, "[REDACTED]")


def test_a_field_is_known_by_its_name():
    given = {"a": [{"client_secret": "plain", "token": None}], "tokens": "12"}
    assert redact_json(given) == {"a": [{"client_secret": "[REDACTED]", "token": None}], "tokens": "12"}


@given(
    st.lists(st.sampled_from(["token", "=", ": ", "://", "@", "a1b2c3d4", "Bearer ", '"', "ghp_", RANDOM]))
)
def test_redacting_twice_changes_nothing_more(parts):
    once = redact(" ".join(parts))
    assert redact(once) == once
