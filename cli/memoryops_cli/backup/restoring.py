"""Makes a new data folder from a backup. It never writes over an installation."""

import os
import shutil
import zlib
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile

from pydantic import ValidationError

from memoryops.platform.errors import SetupError
from memoryops.platform.settings import Settings
from memoryops_cli.archive import zips
from memoryops_cli.backup import dumps
from memoryops_cli.backup.contents import DATABASE, FILES, FOLDERS, FORMAT, KEYS, MANIFEST, Manifest
from memoryops_runtime import downloads, journal_copy
from memoryops_runtime.data_folder import DataFolder, locked_data_folder
from memoryops_runtime.postgres import running_postgres

_MOST_MANIFEST_BYTES = 10_000


def restore_backup(settings: Settings, file: Path, old_folder: Path | None = None) -> tuple[Manifest, int]:
    """Also returns how many erasures and revocations were made after the backup."""
    if old_folder is not None and not (old_folder / "blobs").is_dir():
        raise SetupError(f"--journal: {old_folder} is not a data folder with a journal.")
    try:
        with zips.opened(file) as backup:
            manifest = _checked(backup, file)
            old_folders = [each / "blobs" for each in (old_folder, manifest.data_dir) if each]
            return manifest, _restore(settings, backup, old_folders)
    except (BadZipFile, zlib.error, EOFError, RuntimeError, zips.OverLimit, ValidationError):
        raise SetupError(f"{file} is damaged, or was not made by `memoryops backup`.") from None


def _checked(backup: ZipFile, file: Path) -> Manifest:
    names = {entry.filename for entry in backup.infolist() if not entry.is_dir()}
    if MANIFEST not in names:
        raise SetupError(f"{file} is not a backup. For what `export` made, use `memoryops import archive`.")
    with backup.open(MANIFEST) as entry:
        manifest = Manifest.model_validate_json(entry.read(_MOST_MANIFEST_BYTES))
    if manifest.format > FORMAT:
        raise SetupError(f"{file} was made by MemoryOps {manifest.version}: upgrade to that.")
    if not names >= {DATABASE, *KEYS} or backup.testzip():
        raise BadZipFile
    if strange := sorted(name for name in names - {MANIFEST, DATABASE} if not _belongs(name)):
        raise SetupError(f"{file} holds {strange[0]!r}, which is no part of a backup.")
    return manifest


def _belongs(name: str) -> bool:
    parts = PurePosixPath(name).parts
    return name in FILES or (len(parts) > 1 and parts[0] in FOLDERS and ".." not in parts)


def _restore(settings: Settings, backup: ZipFile, journals: list[Path]) -> int:
    folder = settings.data_dir
    programs = downloads.install_postgres(settings)
    with locked_data_folder(folder):
        if any((folder / name).exists() for name in ("postgres", *FILES, *FOLDERS)):
            raise SetupError(f"{folder} already holds an installation. Move it away, or pass --data.")
        # Inside the folder, which may be a volume of its own.
        staging = folder / "restoring"
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir(mode=0o700)
        try:
            _unpack(backup, staging)
            copy = journal_copy.folder_of_copy(settings, DataFolder(staging).key("signing-key"))
            later = journal_copy.gather(staging / "blobs", [copy, *journals])
            _load_database(settings, programs, backup, staging)
            os.sync()
            for each in staging.iterdir():
                each.rename(folder / each.name)
        finally:
            shutil.rmtree(staging)
    return later


def _unpack(backup: ZipFile, folder: Path) -> None:
    umask = os.umask(0o077)
    try:
        backup.extractall(folder, [name for name in backup.namelist() if _belongs(name)])
    finally:
        os.umask(umask)


def _load_database(settings: Settings, programs: Path, backup: ZipFile, folder: Path) -> None:
    with backup.open(DATABASE) as dumped:
        if settings.database_url is not None:
            dumps.load(programs, settings.database_url.get_secret_value(), dumped)
        else:
            with running_postgres(programs, folder) as postgres:
                dumps.load(programs, postgres.url, dumped)
