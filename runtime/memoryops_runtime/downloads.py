"""The first start's downloads: PostgreSQL with pgvector, and the models. Later starts use no network."""

import asyncio
import fcntl
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memoryops.platform.errors import SetupError, first_line
from memoryops.platform.models import files
from memoryops.platform.settings import Settings

_SYSTEM_CACHE = Path("/var/cache/memoryops")


def install_models(settings: Settings) -> None:
    for model, names in files.missing_files(settings):
        _say(f"Downloading {model}: {names[0]}")
        files.download(settings, model, names)
    if settings.reranker == "local" and not files.model_file(
        settings, settings.reranking_model, files.WEIGHT_FILES
    ):
        _say(f"Downloading {settings.reranking_model}: its weights")
        files.install_reranker(settings)


def install_postgres(settings: Settings) -> Path:
    return install_programs(settings, "postgresql-18", ["postgresql 18.*", "pgvector >=0.8"])


def install_programs(settings: Settings, name: str, packages: list[str]) -> Path:
    """Installs conda-forge packages into the cache, once. Returns the folder of their programs."""
    cache = _cache_for_programs(settings.cache_dir)
    prefix = cache / name
    complete = prefix / ".complete"
    if not complete.exists():
        with _installing_into(cache):
            if not complete.exists():
                _say(f"Downloading {name} into {cache}")
                shutil.rmtree(prefix, ignore_errors=True)
                try:
                    asyncio.run(_install(settings.conda_channel, packages, prefix))
                except Exception as error:
                    raise SetupError(f"Cannot download {name}: {first_line(error)}") from None
                complete.touch()
    return prefix / "bin"


async def _install(channel: str, packages: list[str], prefix: Path) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    with tempfile.TemporaryDirectory(dir=prefix.parent) as scratch:
        gateway = Gateway(cache_dir=Path(scratch, "index"))
        records = await solve([channel], packages, gateway, virtual_packages=VirtualPackage.detect())
        await install(records, prefix, cache_dir=Path(scratch, "packages"), show_progress=False)


def _cache_for_programs(cache: Path) -> Path:
    """Under root, PostgreSQL runs as another user, who may not be let into root's own cache."""
    folders = (folder for folder in (cache.resolve(), *cache.resolve().parents) if folder.exists())
    if os.geteuid() != 0 or all(folder.stat().st_mode & stat.S_IXOTH for folder in folders):
        return cache
    return _SYSTEM_CACHE


@contextmanager
def _installing_into(cache: Path) -> Iterator[None]:
    umask = os.umask(0o022)
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with (cache / "install.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
    except OSError as error:
        raise SetupError(f"Cannot write to {cache}: {error.strerror}. Set MEMORYOPS_CACHE_DIR.") from None
    finally:
        os.umask(umask)


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
