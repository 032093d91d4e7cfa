"""An agent in words: how strong it is, and how it was trained."""

from collections.abc import Mapping
from itertools import groupby

from textual.content import Content

from tttac.agent.table import TablePlayer
from tttac.evaluation.agents import Agent
from tttac.evaluation.strength_summary import reached_in
from tttac.learning.settings import flag
from tttac.storage.agents_by_name import BUILT_IN_PREFIX, is_built_in
from tttac.storage.checkpoint import Checkpoint
from tttac.storage.levels import BLURBS, RUNGS
from tttac.support.errors import printable
from tttac.training.choosing import non_default_settings
from tttac.ui.widgets.text import MUTED, line

_COLUMNS = 4
_COLUMN_WIDTH = 18


def built_in_description(name: str) -> str:
    rung = RUNGS.get(name.removeprefix(BUILT_IN_PREFIX))
    return rung.description if rung else BLURBS.get(name, "")


def summary(agent: Agent) -> Content:
    """Its strength, and then only what sets its run apart from the default one."""
    run = agent.checkpoint
    if run is None:
        return Content(_without_run(agent))
    if is_built_in(agent.player):
        # A level does not always play its network's likeliest move, which is what is measured.
        strength = f"A built-in level: {built_in_description((agent.base or agent).name)}."
    else:
        strength = _strength(run.history.latest)
    lines = [line((strength, "bold")), line(_training(run))]
    if run.settings.code:
        code = run.settings.code
        sentence = f"It learned with the {code.description} in {printable(code.name)}."
        lines.append(line((f"{sentence} That file runs only when you name it.", "$accent")))
    differences = non_default_settings(run.settings)
    differences.pop("method", None)
    if differences:
        lines.append(line(("Unlike the defaults: ", MUTED), _pairs(differences)))
    else:
        lines.append(line(("Every setting has its default value.", MUTED)))
    return Content("\n").join([*lines, *_changes(run)])


def all_settings(agent: Agent) -> Content:
    """Every setting that was in effect. Those that differ from the defaults stand out."""
    run = agent.checkpoint
    if run is None:
        return Content(_without_run(agent))
    differences = non_default_settings(run.settings)
    pairs = []
    for name, value in run.settings.in_effect().items():
        style = "bold $accent" if name in differences else ""
        pairs.append(line((f"{flag(name)}=", MUTED), (printable(value), style)))
    lines = []
    for start in range(0, len(pairs), _COLUMNS):
        row = pairs[start : start + _COLUMNS]
        cells = [pair.pad_right(max(_COLUMN_WIDTH - pair.cell_length, 1)) for pair in row]
        lines.append(line(*cells).rstrip())
    return Content("\n").join([*lines, *_changes(run)])


def _strength(measured: Mapping[str, float]) -> str:
    reached = reached_in(measured)
    if reached == "perfect":
        return "Perfect: its likeliest move is optimal in every position."
    if "optimal" in measured and "positions" in measured:
        verdict = "Unbeatable" if reached else "Beatable"
        count = f"{measured['optimal']:,.0f} of {measured['positions']:,.0f}"
        return f"{verdict}: optimal in {count} positions."
    if "score_vs_lines" in measured:
        score = f"{measured['score_vs_lines']:.0%} ± {measured.get('score_margin', 0):.0%}"
        return f"It scores {score} against the built-in agent “lines”."
    return "Its strength has not been measured."


def _training(run: Checkpoint) -> str:
    settings = run.settings
    return f"Trained with {settings.method} on {settings.board}, in {run.counters.games:,} games."


def _pairs(settings: Mapping[str, str]) -> str:
    return " ".join(f"{flag(name)}={printable(value)}" for name, value in settings.items())


def _changes(run: Checkpoint) -> list[Content]:
    """A line for each time that the run was resumed with other settings."""
    lines = []
    for updates, changes in groupby(run.changes, key=lambda change: change.updates):
        texts = [f"{flag(change.name)} {change.before} → {change.after}" for change in changes]
        lines.append(line((f"At update {updates:,}: {', '.join(texts)}", "$accent")))
    return lines


def _without_run(agent: Agent) -> str:
    if isinstance(agent.player, TablePlayer):
        contents = "a policy and a value" if agent.player.has_critic else "a policy"
        return f"A table: {contents} for every position. It runs no code, and cannot be trained."
    if agent.from_code:
        return "Your own code. On a board of up to 12 cells, s saves it as a table."
    if agent.name in BLURBS:
        return f"A built-in agent: {BLURBS[agent.name]}."
    return "It has no training run."
