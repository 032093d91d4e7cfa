"""`tttac profiles`"""

from pathlib import Path
from typing import Annotated

import typer

from tttac.cli.common import (
    AgentName,
    AsJson,
    Overwrite,
    ProfileName,
    complain,
    print_json,
    print_table,
)
from tttac.errors import printable
from tttac.learning.settings import flag
from tttac.paths import typed_path

app = typer.Typer(help="List and manage saved agents.", no_args_is_help=True)
NewName = Annotated[str, typer.Argument(help="The new profile's name.")]
File = Annotated[str, typer.Argument(help="A .safetensors file.")]


def _done(deed: str, path: Path, as_json: bool) -> None:
    if as_json:
        print_json({"name": path.stem, "path": str(path)})
    else:
        print(deed)


@app.command("list")
def list_profiles(as_json: AsJson = False) -> None:
    """List the named profiles."""
    from tttac.analysis.strength import strength_in_words
    from tttac.profiles import store

    profiles, damaged = store.list_profiles()
    heading = ("name", "board", "method", "strength", "games")
    rows = [
        (printable(p.name), p.board, p.method, strength_in_words(p.latest), p.games)
        for p in profiles
    ]
    if as_json:
        print_json([dict(zip(heading, row, strict=True)) for row in rows])
    elif rows:
        print_table([heading, *((*row[:-1], f"{row[-1]:,}") for row in rows)], 4)
    else:
        print("No profiles yet. Make one with: tttac train NAME")
    for error in damaged.values():
        complain(error)


@app.command()
def show(name: ProfileName, as_json: AsJson = False) -> None:
    """Show a profile's progress and settings."""
    from tttac.analysis.strength import strength_in_words
    from tttac.profiles import store
    from tttac.profiles.format import read

    path = store.existing(name)
    saved = read(path)
    settings = {flag(name): text for name, text in saved.settings.in_effect().items()}
    about = {
        "name": path.stem,
        "path": str(path),
        "board": settings.pop("board"),
        "method": settings.pop("method"),
        "seed": int(settings.pop("seed")),
        "games": saved.counters.games,
        "updates": saved.counters.updates,
        "strength": strength_in_words(saved.history.latest),
    }
    if as_json:
        print_json(about | {"settings": settings})
    else:
        print_table([*about.items(), ("", ""), *settings.items()], 2)


@app.command()
def copy(
    source: AgentName, name: NewName, overwrite: Overwrite = False, as_json: AsJson = False
) -> None:
    """Copy a profile, or the network behind a level."""
    from tttac.api.agents import load

    path = load(source).save(name, overwrite)
    _done(f"Copied to {path.stem}", path, as_json)


@app.command()
def rename(old: ProfileName, new: NewName, as_json: AsJson = False) -> None:
    """Rename a profile."""
    from tttac.profiles import store

    path = store.rename(old, new)
    _done(f"Renamed to {path.stem}", path, as_json)


@app.command()
def delete(name: ProfileName, as_json: AsJson = False) -> None:
    """Delete a profile."""
    from tttac.profiles import store

    store.delete(path := store.existing(name))
    _done(f"Deleted {path.stem}", path, as_json)


@app.command()
def export(
    name: ProfileName, file: File, overwrite: Overwrite = False, as_json: AsJson = False
) -> None:
    """Write a profile to a file, to share."""
    from tttac.profiles import store

    store.export(name, typed_path(file), overwrite)
    _done(f"Exported to {printable(file)}", Path(file), as_json)


@app.command("import")
def import_file(
    file: File, name: NewName, overwrite: Overwrite = False, as_json: AsJson = False
) -> None:
    """Check a file and keep it as a profile."""
    from tttac.profiles import store
    from tttac.profiles.format import read

    path = store.save(name, read(typed_path(file)), overwrite)
    _done(f"Imported as {path.stem}", path, as_json)
