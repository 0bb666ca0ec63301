"""Throwaway clones, and a home in which git and `memoryops sync` find nothing of the developer's."""

import subprocess


def throwaway_home(home):
    """The environment for it."""
    home.mkdir(exist_ok=True)
    (home / ".gitconfig").write_text("[user]\nname = Tests\nemail = tests@example.com\n")
    return {
        "HOME": str(home),
        "XDG_CONFIG_HOME": str(home / ".config"),
        "MEMORYOPS_CACHE_DIR": str(home / "cache"),
        "GIT_CONFIG_GLOBAL": str(home / ".gitconfig"),
        "GIT_CONFIG_NOSYSTEM": "1",
    }


def git(folder, *arguments):
    subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True)


def write(folder, files):
    """None deletes a file."""
    for name, text in files.items():
        if text is None:
            (folder / name).unlink()
        else:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
    return folder


def commit(folder, files):
    write(folder, files)
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message", "Change")


def new_clone(folder, files):
    folder.mkdir(exist_ok=True)
    git(folder, "init", "--initial-branch", "main")
    commit(folder, files)
    return folder


def cloned(source, folder, *options):
    git(source, "clone", *options, source.as_uri(), folder)
    return folder
