"""`serve`, `setup` and `demo`. They import the runtime late, so that client commands start quickly."""

import asyncio
import shlex
import shutil
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memoryops.platform.settings import Settings, load_settings
from memoryops_cli.display import say

if TYPE_CHECKING:
    from memoryops_cli.runtime.launch import Running


def serve(
    data: Annotated[Path | None, typer.Option(help="The data folder. The default is ./.memoryops.")] = None,
    port: Annotated[int | None, typer.Option(help="The default is 8080; 0 takes any free port.")] = None,
    host: Annotated[str | None, typer.Option(help="The default is 127.0.0.1.")] = None,
) -> None:
    """Run all of MemoryOps on this machine, until Ctrl-C."""
    from memoryops_cli.runtime.launch import launch

    settings = load_settings(data_dir=data, port=port, host=host)

    async def greet_and_wait(running: "Running") -> None:
        print(_greeting(settings, running), flush=True)
        await asyncio.Event().wait()

    launch(settings, greet_and_wait)


def setup() -> None:
    """Download PostgreSQL and the models, so that `serve` needs no network."""
    from memoryops_cli.runtime import downloads

    settings = load_settings()
    downloads.install_models(settings)
    if settings.database_url is None:
        downloads.install_postgres(settings)
    say("MemoryOps is installed.")


def demo() -> None:
    """Send an invented week of activity to a throwaway runtime, and ask it three questions."""
    from memoryops_cli.demo.tour import give_tour
    from memoryops_cli.runtime.launch import launch

    with tempfile.TemporaryDirectory(prefix="memoryops-demo-") as folder:
        throwaway = {
            "data_dir": Path(folder),
            "host": "127.0.0.1",
            "port": 0,
            "database_url": None,
            "opensearch_url": None,
        }
        settings = load_settings(log_level="WARNING").model_copy(update=throwaway)
        launch(settings, lambda running: asyncio.to_thread(give_tour, running))


def _greeting(settings: Settings, running: "Running") -> str:
    token = (
        "from MEMORYOPS_ADMIN_TOKEN" if settings.admin_token else f"in {settings.data_dir / 'admin-token'}"
    )
    lines = [
        "",
        f"MemoryOps is serving at {running.url}",
        f"  Workspace    {running.workspace_id}",
        f"  Data         {settings.data_dir}",
        f"  Admin token  {token}",
        "",
    ]
    if running.first_key:
        program = "memoryops" if shutil.which("memoryops") == sys.argv[0] else shlex.quote(sys.argv[0])
        lines += [
            "This is the workspace's admin key. It is shown only once. Try it in another terminal:",
            "",
            f"  export MEMORYOPS_URL={running.url} MEMORYOPS_API_KEY={running.first_key}",
            f'  {program} remember "We chose PostgreSQL over DynamoDB because billing needs transactions."',
            f'  {program} ask "why that database?"',
            "",
        ]
    return "\n".join(lines)
