"""Options and output that the commands share."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Annotated, Any

import typer

from tttac.learning.settings import DEVICE, Spec
from tttac.support.errors import NameTakenError, UserError


def complete_agent(incomplete: str) -> list[str]:
    from tttac.storage.names import BUILT_IN

    return [*complete_profile(incomplete), *(n for n in BUILT_IN if n.startswith(incomplete))]


def complete_profile(incomplete: str) -> list[str]:
    from tttac.storage.files import home, stored_in

    return [
        path.stem for path in stored_in(home() / "profiles") if path.stem.startswith(incomplete)
    ]


def option(name: str, spec: Spec, note: str = "", panel: str | None = None) -> Any:
    """A flag that takes text, which `spec` reads later, so that every interface agrees."""
    return typer.Option(
        f"--{name}",
        help=f"{spec.help}{f' ({spec.accepts})' if spec.accepts else ''}. {note}".strip(),
        metavar={int: "N", float: "X"}.get(spec.kind, "TEXT"),
        autocompletion=lambda incomplete: [
            word for word in spec.words if word.startswith(incomplete)
        ],
        rich_help_panel=panel,
        show_default=False,
    )


AGENT_HELP = (
    "A profile or its file, your own FILE.py, or easy, medium, hard, random, lines or minimax. "
    "Add +400 or +1s to search."
)
AgentName = Annotated[str, typer.Argument(help=AGENT_HELP, autocompletion=complete_agent)]
ProfileName = Annotated[
    str, typer.Argument(help="A profile name.", autocompletion=complete_profile)
]
BoardText = Annotated[
    str | None, typer.Option("--board", help="Rows x columns : k in a row, as in 3x3 or 6x7:4.")
]
Device = Annotated[str, option("device", DEVICE)]
Opening = Annotated[
    int | None, typer.Option(help="Random moves that open each game: 0 on 3x3, else 2.")
]
Seed = Annotated[int | None, typer.Option(help="Decides the random moves of a match: 0.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace what is already there.")]

# A position may begin with "-", which must not be taken for an option.
TAKES_POSITIONS = {"ignore_unknown_options": True}


@contextmanager
def overwrite_suggested() -> Iterator[None]:
    try:
        yield
    except NameTakenError as error:
        raise UserError(f"{error}: add --overwrite") from None


def print_json(value: object) -> None:
    print(json.dumps(value))


def complain(message: object) -> None:
    with suppress(OSError):  # there is nowhere left to say so
        print(f"tttac: {message}", file=sys.stderr)


def print_table(rows: Iterable[Sequence[object]], text_columns: int = 1) -> None:
    from tttac.support.tables import aligned

    print("\n".join(aligned(rows, text_columns)))
