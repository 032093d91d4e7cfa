"""`tttac profiles`: listing, showing, copying, renaming, deleting, exporting and importing."""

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


def _print_result(message: str, path: Path, as_json: bool) -> None:
    if as_json:
        print_json({"name": path.stem, "path": str(path)})
    else:
        print(message)


@app.command("list")
def list_profiles(as_json: AsJson = False) -> None:
    """List the named profiles."""
    from tttac.evaluation.strength_summary import strength_in_words
    from tttac.storage import store

    profiles, damaged = store.list_profiles()
    heading = ("name", "board", "method", "strength", "games")
    rows = []
    for profile in profiles:
        strength = strength_in_words(profile.latest)
        rows.append(
            (printable(profile.name), profile.board, profile.method, strength, profile.games)
        )
    if as_json:
        print_json([dict(zip(heading, row, strict=True)) for row in rows])
    elif rows:
        formatted = [(*texts, f"{games:,}") for *texts, games in rows]
        print_table([heading, *formatted], text_columns=4)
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
    saved = read_agent(path)
    summary = read_summary(path)
    about = {
        "name": path.stem,
        "path": str(path),
        "board": summary.board,
        "method": summary.method,
        "seed": None,
        "games": summary.counters.games,
        "updates": summary.counters.updates,
        "strength": strength_in_words(summary.latest),
        "code": None,
    }
    settings = {}
    changes = []
    if isinstance(saved, Checkpoint):
        about["seed"] = saved.settings.seed
        code = saved.settings.code
        if code:
            about["code"] = f"the {code.description} of {code.name}"
        in_effect = saved.settings.in_effect() | saved.settings.new_method_settings()
        for setting, value in in_effect.items():
            if setting not in ("board", "method", "seed"):
                settings[flag(setting)] = str(value)
        changes = [change._replace(name=flag(change.name)) for change in saved.changes]
    if as_json:
        print_json(about | {"settings": settings, "changes": [each._asdict() for each in changes]})
        return

    if not isinstance(saved, Checkpoint):  # A table was never trained.
        del about["games"]
        del about["updates"]
    rows = [(label, str(fact)) for label, fact in about.items() if fact is not None]
    if settings:
        rows += [("", ""), *settings.items()]
    if changes:
        rows.append(("", ""))
    for change in changes:
        description = f"{change.name} {change.before} → {change.after}"
        rows.append((f"at update {change.updates:,}", description))
    print_table([(label, printable(text)) for label, text in rows], text_columns=2)


@app.command()
def copy(
    source: AgentName, name: NewName, overwrite: Overwrite = False, as_json: AsJson = False
) -> None:
    """Copy a profile, or the network behind a level."""
    from tttac.evaluation.agents import load

    path = load(source).save(name, overwrite)
    _print_result(f"Copied to {path.stem}", path, as_json)


@app.command()
def rename(old: ProfileName, new: NewName, as_json: AsJson = False) -> None:
    """Rename a profile."""
    from tttac.storage import store

    path = store.rename(old, new)
    _print_result(f"Renamed to {path.stem}", path, as_json)


@app.command()
def delete(name: ProfileName, as_json: AsJson = False) -> None:
    """Delete a profile."""
    from tttac.storage import store

    path = store.existing(name)
    store.delete(path)
    _print_result(f"Deleted {path.stem}", path, as_json)


@app.command()
def export(
    name: ProfileName, file: File, overwrite: Overwrite = False, as_json: AsJson = False
) -> None:
    """Write a profile to a file, to share."""
    from tttac.storage import store

    store.export(name, typed_path(file), overwrite)
    _print_result(f"Exported to {printable(file)}", Path(file), as_json)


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
        agent.player.network.on(agent.board)  # Building the network checks that the weights fit.
    path = agent.save(name, overwrite)
    _print_result(f"Imported as {path.stem}", path, as_json)
