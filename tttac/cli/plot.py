"""`tttac plot`: learning curves as a figure, and the options for figures that commands share."""

from typing import Annotated

import typer

from tttac.cli.common import Overwrite, complete_profile, overwrite_suggested

PlotFile = Annotated[
    str | None, typer.Option("--plot", metavar="FILE", help="Draw it as .png, .svg or .pdf.")
]
_SHOW_HELP = (
    "strength, critic-error, entropy, gradient-variance, staleness, actor-loss, critic-loss or "
    "return-vs-random-as-x. May be repeated."
)
Show = Annotated[list[str] | None, typer.Option(metavar="QUANTITY", help=_SHOW_HELP)]


def plot(
    profiles: Annotated[
        list[str], typer.Argument(help="Profile names or files.", autocompletion=complete_profile)
    ],
    out: Annotated[str, typer.Option(metavar="FILE", help="A .png, .svg or .pdf file.")],
    show: Show = None,
    title: Annotated[str | None, typer.Option(help="The figure's title.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Draw the learning curves of profiles, for a slide or a report."""
    from tttac.experiments import figures

    with overwrite_suggested():
        figures.plot(profiles, out, show=show or (), title=title, overwrite=overwrite)
    print(f"Wrote {out.strip()}")
