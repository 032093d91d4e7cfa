"""`tttac profiles`"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from tttac.cli.common import (
    AgentName,
    AsJson,
    BoardText,
    Overwrite,
    ProfileName,
    complain,
    print_json,
    print_table,
)
from tttac.learning.settings import flag
from tttac.support.errors import printable
from tttac.support.paths import typed_path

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
    from tttac.evaluation.strength_summary import strength_in_words
    from tttac.storage import store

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
    from tttac.evaluation.strength_summary import strength_in_words
    from tttac.storage import store
    from tttac.storage.checkpoint import Checkpoint
    from tttac.storage.format import read_agent, read_summary

    path = store.existing(name)
    saved, summary = read_agent(path), read_summary(path)
    run = saved if isinstance(saved, Checkpoint) else None
    in_effect = run.settings.in_effect() if run else {}
    settings = {
        flag(n): text for n, text in in_effect.items() if n not in ("board", "method", "seed")
    }
    code = run.settings.code if run else None
    changes = [change._replace(name=flag(change.name)) for change in (run.changes if run else ())]
    about = {
        "name": path.stem,
        "path": str(path),
        "board": summary.board,
        "method": summary.method,
        "seed": run.settings.seed if run else None,
        "games": summary.counters.games,
        "updates": summary.counters.updates,
        "strength": strength_in_words(summary.latest),
        "code": f"the {code.description} of {code.name}" if code else None,
    }
    if as_json:
        print_json(about | {"settings": settings, "changes": [x._asdict() for x in changes]})
        return
    sections: list[Sequence[tuple[str, object]]] = [
        [(label, fact) for label, fact in about.items() if fact is not None and (run or fact)],
        list(settings.items()),
        [(f"at update {x.updates:,}", f"{x.name} {x.before} → {x.after}") for x in changes],
    ]
    rows = [row for section in sections if section for row in [("", ""), *section]]
    print_table([(label, printable(str(fact))) for label, fact in rows[1:]], 2)


@app.command()
def copy(
    source: AgentName, name: NewName, overwrite: Overwrite = False, as_json: AsJson = False
) -> None:
    """Copy a profile, or the network behind a level."""
    from tttac.evaluation.agents import load

    path = load(source).save(name, overwrite)
    _done(f"Copied to {path.stem}", path, as_json)


@app.command()
def rename(old: ProfileName, new: NewName, as_json: AsJson = False) -> None:
    """Rename a profile."""
    from tttac.storage import store

    path = store.rename(old, new)
    _done(f"Renamed to {path.stem}", path, as_json)


@app.command()
def delete(name: ProfileName, as_json: AsJson = False) -> None:
    """Delete a profile."""
    from tttac.storage import store

    store.delete(path := store.existing(name))
    _done(f"Deleted {path.stem}", path, as_json)


@app.command()
def export(
    name: ProfileName, file: File, overwrite: Overwrite = False, as_json: AsJson = False
) -> None:
    """Write a profile to a file, to share."""
    from tttac.storage import store

    store.export(name, typed_path(file), overwrite)
    _done(f"Exported to {printable(file)}", Path(file), as_json)


@app.command("import")
def import_file(
    file: Annotated[str, typer.Argument(help="A .safetensors file, or FILE.py or FILE.py:NAME.")],
    name: NewName,
    board: BoardText = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Check a file and keep it as a profile.

    A .py file is run, with your rights, and its answers are kept as a table.
    """
    from tttac.agent.network_player import NetworkPlayer
    from tttac.evaluation.agents import load

    agent = load(typed_path(file), board)
    run = agent.checkpoint
    if run and isinstance(agent.player, NetworkPlayer) and not run.settings.own_model:
        agent.player.network.on(agent.board)  # building it refuses weights that do not fit
    path = agent.save(name, overwrite)
    _done(f"Imported as {path.stem}", path, as_json)
