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

    built_in = [name for name in BUILT_IN if name.startswith(incomplete)]
    return complete_profile(incomplete) + built_in


def complete_profile(incomplete: str) -> list[str]:
    from tttac.storage.files import home, stored_in

    return [
        path.stem for path in stored_in(home() / "profiles") if path.stem.startswith(incomplete)
    ]


def option(name: str, spec: Spec, note: str = "", panel: str | None = None) -> Any:
    """A flag that takes text. `spec` reads it later, so that every interface accepts the same."""
    description = spec.help
    if spec.accepts:
        description += f" ({spec.accepts})"

    def complete(incomplete: str) -> list[str]:
        return [word for word in spec.words if word.startswith(incomplete)]

    return typer.Option(
        f"--{name}",
        help=f"{description}. {note}".strip(),
        metavar={int: "N", float: "X"}.get(spec.kind, "TEXT"),
        autocompletion=complete,
        rich_help_panel=panel,
        show_default=False,
    )


AGENT_HELP = (
    "A profile or its file, your own FILE.py, level1 (the weakest) to level10, easy, medium, hard, "
    "random, lines or minimax. Add +400 to search with 400 simulations, or +1s for a second."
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
    int | None,
    typer.Option(help="Random moves that open each game. By default, 0 on 3x3 and else 2."),
]
Seed = Annotated[int | None, typer.Option(help="The seed for the random moves. By default, 0.")]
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
    with suppress(OSError):  # Standard error is closed, so nothing can be reported.
        print(f"tttac: {message}", file=sys.stderr)


def print_table(rows: Iterable[Sequence[object]], text_columns: int = 1) -> None:
    from tttac.support.tables import aligned

    print("\n".join(aligned(rows, text_columns)))
