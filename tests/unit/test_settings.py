from pathlib import Path

import pytest

from memoryops.platform.errors import SetupError
from memoryops.platform.settings import load_settings


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Path("memoryops.toml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_option_beats_the_environment_which_beats_the_file(file, monkeypatch, encoding):
    file.write_text('port = 1\r\nhost = "file"\r\ndata_dir = "données"\r\n', encoding)
    monkeypatch.setenv("MEMORYOPS_PORT", "2")
    monkeypatch.setenv("MEMORYOPS_HOST", "environment")
    monkeypatch.setenv("MEMORYOPS_CORS_ORIGINS", "https://a.example, https://b.example")
    settings = load_settings(port=3, host=None)
    assert (settings.port, settings.host, settings.data_dir) == (3, "environment", Path("données").absolute())
    assert settings.cors_origins == ("https://a.example", "https://b.example")


def test_the_defaults(file):
    settings = load_settings()
    assert (settings.host, settings.port, settings.data_dir) == (
        "127.0.0.1",
        8080,
        Path(".memoryops").absolute(),
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('admin_token = "x"', "must not hold admin_token: set MEMORYOPS_ADMIN_TOKEN"),
        ('database_url = "x"', "must not hold database_url"),
        ("prot = 1", "'prot', and there is no such setting"),
        ("port = 70000", "Bad setting port"),
        ('host = ""', "Bad setting host"),
        ("port = ", "Cannot read memoryops.toml"),
    ],
)
def test_a_bad_file_gets_its_cause(file, text, cause):
    file.write_text(text)
    with pytest.raises(SetupError, match=cause):
        load_settings()
