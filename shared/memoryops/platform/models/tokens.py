"""Counting tokens, for budgets and for passages."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from tokenizers import CompiledTokenizer, Tokenizer, set_max_threads

from memoryops.platform.errors import ProviderError
from memoryops.platform.models.files import TOKENIZER_FILES, model_file
from memoryops.platform.settings import Settings

TokenCounter = Callable[[str], int]


def token_counter(settings: Settings, model: str) -> TokenCounter:
    """Loads the tokenizer at the first count."""

    @cache
    def tokenizer() -> CompiledTokenizer:
        return load_tokenizer(settings, model)

    return lambda text: len(tokenizer().encode(text, add_special_tokens=False, encode_special_tokens=True))


def load_tokenizer(settings: Settings, model: str) -> CompiledTokenizer:
    path = model_file(settings, model, TOKENIZER_FILES)
    if path is None:
        raise ProviderError("A tokenizer is not installed.")
    try:
        return _compile(path)
    except (OSError, ValueError) as error:
        raise ProviderError("A tokenizer's file cannot be read.") from error


@cache
def _compile(path: Path) -> CompiledTokenizer:
    set_max_threads(1)
    tokenizer = Tokenizer.from_file(path)
    # Some files ask for these, which would cut long text off silently.
    tokenizer.padding = tokenizer.truncation = None
    return tokenizer.compile()
