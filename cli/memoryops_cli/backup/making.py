"""Makes a backup, whether or not the runtime is serving."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from memoryops import __version__
from memoryops.ingest import spool
from memoryops.ledger import heads
from memoryops.platform.blobs import private_file
from memoryops.platform.errors import SetupError
from memoryops.platform.services import utc_now
from memoryops.platform.settings import Settings
from memoryops_cli.backup import dumps
from memoryops_cli.backup.contents import DATABASE, FILES, FOLDERS, FORMAT, KEYS, MANIFEST, Manifest
from memoryops_runtime import downloads
from memoryops_runtime.data_folder import FolderInUse, locked_data_folder
from memoryops_runtime.postgres import ADDRESS_FILE, running_postgres

# A head must not vouch for more than the snapshot holds, and a delivery leaves the spool once it is stored.
# All other files are written before the rows that need them are committed, so they are taken afterwards.
_BEFORE_THE_SNAPSHOT = (f"vault/{heads.FOLDER}/*/heads/*", f"blobs/{spool.FOLDER}/*/*")


def make_backup(settings: Settings, file: Path) -> None:
    folder = settings.data_dir
    if file.exists():
        raise SetupError(f"{file} already exists. Choose another name.")
    if not all((folder / key).exists() for key in KEYS):
        raise SetupError(f"{folder} is not a MemoryOps data folder. Name one with --data.")
    programs = downloads.install_postgres(settings)
    manifest = Manifest(format=FORMAT, version=__version__, made_at=utc_now(), data_dir=folder)
    with _database(settings, programs) as url, private_file(file) as output, ZipFile(output, "w") as backup:
        backup.writestr(MANIFEST, manifest.model_dump_json())
        _add(backup, folder, [each for each in _files(folder) if _comes_first(each)])
        with backup.open(DATABASE, "w", force_zip64=True) as entry:
            dumps.dump(programs, url, entry)
        _add(backup, folder, [each for each in _files(folder) if not _comes_first(each)])


def _files(folder: Path) -> Iterator[Path]:
    yield from map(Path, FILES)
    for name in FOLDERS:
        # A name with a dot is a file that is still being written.
        found = (each for each in (folder / name).rglob("[!.]*") if each.is_file())
        yield from (each.relative_to(folder) for each in found)


def _comes_first(path: Path) -> bool:
    return any(map(path.match, _BEFORE_THE_SNAPSHOT))


def _add(backup: ZipFile, folder: Path, paths: Iterable[Path]) -> None:
    for path in paths:
        with suppress(FileNotFoundError):
            backup.writestr(path.as_posix(), (folder / path).read_bytes(), ZIP_DEFLATED)


@contextmanager
def _database(settings: Settings, programs: Path) -> Iterator[str]:
    """The address of the one that is running, or else of one that is started for the purpose."""
    if settings.database_url is not None:
        yield settings.database_url.get_secret_value()
        return
    folder = settings.data_dir
    if not (folder / "postgres").exists():
        raise SetupError(f"{folder} holds no database. Set MEMORYOPS_DATABASE_URL as it is set for `serve`.")
    with ExitStack() as stack:
        try:
            stack.enter_context(locked_data_folder(folder))
            url = stack.enter_context(running_postgres(programs, folder)).url
        except FolderInUse:
            if not (folder / ADDRESS_FILE).exists():
                raise SetupError("The runtime is starting or stopping. Try again in a moment.") from None
            url = (folder / ADDRESS_FILE).read_text().strip()
        yield url
