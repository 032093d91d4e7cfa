"""`tttac new`"""

import shlex
from typing import Annotated

import typer

from tttac.cli.common import option
from tttac.learning.spec import Spec
from tttac.support.errors import UserError, printable, quoted
from tttac.support.paths import typed_path

KIND = Spec(str, "What the file defines", choices=("loss", "model", "policy"))


def new(
    file: Annotated[str, typer.Argument(help="The .py file to write. It must not exist.")],
    kind: Annotated[
        str | None, option("kind", KIND, "By default loss, or what the file is named after.")
    ] = None,
) -> None:
    """Write a starter file for your own loss, Model or agent."""
    from importlib.resources import files

    path = typed_path(file)
    if path.suffix.lower() != ".py":
        raise UserError(f"a starter's name must end in .py, as in mine.py, not {quoted(file)}")
    if kind is None:
        kind = next((x for x in KIND.choices if x in path.stem.lower()), "loss")
    starter = f"{KIND.read('kind', kind)}.py"
    heading, usage, rest = (
        files("tttac.course.starters").joinpath(starter).read_text("utf-8").split("\n\n", 2)
    )
    # The name goes into a docstring, so one that would need quoting stays out.
    name = path.name if shlex.quote(path.name) == path.name else "FILE.py"
    usage = usage.replace(starter, name)
    try:
        with path.open("x", encoding="utf-8") as written:
            written.write(f"{heading}\n\n{usage}\n\n{rest}")
    except FileExistsError:
        raise UserError(f"{quoted(file)} is already there: choose another name") from None
    except OSError as error:
        raise UserError(f"cannot write {quoted(file)}: {error.strerror}") from None
    typed = printable(shlex.quote(file.strip()))
    print(f"Wrote {typed}. Edit it, and try:\n")
    print(usage.removesuffix('\n"""').replace(name, typed))
