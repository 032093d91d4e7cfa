"""`tttac new`"""

import shlex
from importlib.resources import files
from typing import Annotated

import typer

from tttac.cli.common import option
from tttac.learning.spec import Spec
from tttac.support.errors import UserError, printable, quoted
from tttac.support.paths import shell_argument, typed_path

KIND = Spec(str, "What the file defines", choices=("loss", "model", "policy"))


def new(
    file: Annotated[str, typer.Argument(help="The .py file to write. It must not exist.")],
    kind: Annotated[
        str | None, option("kind", KIND, "By default loss, or what the file is named after.")
    ] = None,
) -> None:
    """Write a starter file for your own loss, Model or agent."""
    path = typed_path(file)
    if path.suffix.lower() != ".py":
        raise UserError(f"a starter's name must end in .py, as in mine.py, not {quoted(file)}")
    if kind is None:
        kind = next((each for each in KIND.choices if each in path.stem.lower()), "loss")
    starter = f"{KIND.read('kind', kind)}.py"
    text = files("tttac.course.starters").joinpath(starter).read_text("utf-8")

    # The second paragraph of a starter's docstring lists commands, which name the file.
    heading, commands, rest = text.split("\n\n", 2)
    # A name that needs quoting could end the docstring, so it is not written there.
    safe_name = path.name if shlex.quote(path.name) == path.name else "FILE.py"
    try:
        with path.open("x", encoding="utf-8") as written:
            written.write("\n\n".join([heading, commands.replace(starter, safe_name), rest]))
    except FileExistsError:
        raise UserError(f"{quoted(file)} is already there: choose another name") from None
    except OSError as error:
        raise UserError(f"cannot write {quoted(file)}: {error.strerror}") from None

    typed_name = printable(shell_argument(file.strip()))
    print(f"Wrote {typed_name}. Edit it, and try:\n")
    print(commands.removesuffix('\n"""').replace(starter, typed_name))
