"""The picture or the table that a notebook shows for each kind of result."""

from functools import singledispatch

import numpy as np

from tttac.course.checks.verdict import NOT_TESTED, Finding, Verdict
from tttac.course.marking.results import Grades, StudentMarks
from tttac.evaluation.agents import Analyses, Analysis
from tttac.evaluation.review import text as review_text
from tttac.evaluation.review.verdicts import Review
from tttac.evaluation.tournament.results import Tournament
from tttac.experiments.comparison import Comparison
from tttac.game.board import Board
from tttac.game.formats.notation import read_stones, switch_view
from tttac.learning.settings import GOALS
from tttac.notebook import markup
from tttac.notebook.board import BoardPicture
from tttac.notebook.chart import Line, chart
from tttac.notebook.gauge import gauge, perfect_play
from tttac.notebook.markup import (
    Html,
    card,
    coloured,
    column,
    heading,
    note,
    number,
    prose,
    row,
    score_cell,
    table,
    table_of,
    tag,
)
from tttac.notebook.training import trained_card
from tttac.support.tables import percent, short_count, short_list
from tttac.training.train import Trained

_MOST_BOARDS = 12
_MOST_OPPONENTS = 16  # columns of a tournament's table


@singledispatch
def html_of(result: object) -> Html:
    raise TypeError(f"there is no picture of a {type(result).__name__}")


html_of.register(Trained, trained_card)


def _side(side: str) -> Html:
    return coloured(side, markup.X if side == "X" else markup.O)


# Analyses


@html_of.register
def _analysis_card(analysis: Analysis) -> Html:
    return card(_analysis(analysis))


@html_of.register
def _analyses_card(analyses: Analyses) -> Html:
    parts = [row(*map(_analysis, analyses[:_MOST_BOARDS]))]
    if not 0 < len(analyses) <= _MOST_BOARDS:
        parts.append(note(f"{len(analyses[:_MOST_BOARDS])} of {len(analyses):,} are shown."))
    return card(*parts)


def _analysis(analysis: Analysis) -> Html:
    rows = analysis.position.split("/")
    board = Board(len(rows), len(rows[0]))
    stones = read_stones(analysis.position, board)
    # An analysis does not say how many in a row win, and only 3×3 leaves no choice.
    perfect = perfect_play(board, switch_view(stones)) if board.classic else None
    likeliest = f" to move, likeliest at {board.cell_name(analysis.move)}"
    if not board.classic:
        stone = "black" if analysis.mover == "X" else "white"
        likeliest = f" ({stone}){likeliest}"
    return column(
        tag("div", _side(analysis.mover), likeliest),
        BoardPicture(board, stones, np.array(analysis.policy)).svg(),
        gauge(analysis.value, perfect=perfect),
    )


# The course


@html_of.register
def verdict_card(verdict: Verdict) -> Html:
    if verdict.untouched:
        return card(*(note(finding.message) for finding in verdict.findings))
    if verdict.ok:
        title = coloured("✓ Every check passed", markup.GOOD)
    else:
        faults = "1 fault" if len(verdict.faults) == 1 else f"{len(verdict.faults)} faults"
        title = coloured(f"✗ {faults}", markup.BAD)
    faults_first = sorted(verdict.findings, key=lambda finding: finding.ok)
    rows = [[_outcome(each), note(each.check), _message(each.message)] for each in faults_first]
    return card(heading(title), table([], rows))


def _outcome(finding: Finding) -> Html:
    if finding.check == NOT_TESTED:
        return Html()
    return coloured("ok", markup.GOOD) if finding.ok else coloured("wrong", markup.BAD)


def _message(message: str) -> Html:
    """A message may end with a small table, whose columns are aligned with spaces."""
    lines = []
    for line in message.splitlines():
        lines.append(tag("div", line, class_="code") if "  " in line else prose(line))
    return markup.joined(lines)


@html_of.register
def _grades_card(grades: Grades) -> Html:
    rows = []
    for student in grades.students:
        name = f"{student.name} (late)" if student.late else student.name
        cells = [name, number(f"{student.score:.1%}")]
        for mark in student.exercises.values():
            if mark.file:
                cells.append(score_cell(f"{100 * mark.score:.0f}", mark.score, mark.message))
            else:
                cells.append(tag("td", "–", class_="number", title=mark.message))
        rows.append(cells)
    students = "1 student" if len(rows) == 1 else f"{len(rows):,} students"
    parts = [
        heading(f"Marks of {students}"),
        table(["name", "score", *grades.exercises], rows),
        note("Marks are in per cent, and – means that there is no file. Point at one to see why."),
    ]
    parts += [_problems(student) for student in grades.students if student.problems]
    if grades.ignored:
        parts.append(note(f"Not a student: {short_list(grades.ignored)}"))
    return card(*parts)


def _problems(student: StudentMarks) -> Html:
    return prose(tag("b", student.name), ": ", " ".join(student.problems))


# Comparisons and tournaments


@html_of.register
def _comparison_card(comparison: Comparison) -> Html:
    title = heading(comparison.title or f"Comparison of {', '.join(comparison.arms)}")
    if not comparison.trials:
        return card(title, note("No trial has finished."))
    colours = dict(zip(comparison.arms, markup.SERIES, strict=False))
    charts = [_comparison_chart(comparison, name, colours) for name in comparison.about]
    rows = [_arm(comparison, arm, colours[arm]) for arm in comparison.begun]
    findings = comparison.findings if len(comparison.arms) > 1 else []
    method = f"Medians of {comparison.extent}. Bands and brackets span the seeds."
    parts = [title, prose("\n".join(findings)), row(*charts), table_of(rows), note(method)]
    if comparison.settings_in_words:
        settings = map(note, comparison.settings_in_words)
        parts.append(tag("details", tag("summary", "Settings"), *settings))
    return card(*parts)


def _arm(comparison: Comparison, arm: str, colour: str) -> dict[str, str]:
    """From each column's heading to this arm's cell."""
    cells: dict[str, str] = {"arm": tag("td", coloured("━ ", colour), comparison.labels[arm])}
    for name in comparison.about:
        quantity = comparison.quantity(name)
        figures = comparison.figures(name).get(arm)
        text = "–"
        if figures is not None:
            span = f"{figures.min():.{quantity.digits}f} to {figures.max():.{quantity.digits}f}"
            text = f"{quantity.format(np.median(figures))} ({span})"
        cells[quantity.heading] = number(text)
    for goal in GOALS:
        if any(goal in trial.history.milestones for trial in comparison.trials):
            cost = comparison.cost_of_goal(arm, goal)
            text = f"{cost.seeds} of {len(comparison.begun[arm])} seeds"
            if cost.games is not None:
                text += f", after {short_count(cost.games)} games"
            cells[goal] = text
    return cells


def _comparison_chart(comparison: Comparison, name: str, colours: dict[str, str]) -> Html:
    lines = []
    for arm in comparison.figures(name):
        spent, median, low, high = comparison.curve(arm, name)
        lines.append(Line(comparison.labels[arm], colours[arm], spent, median, band=(low, high)))
    axis = comparison.quantity(name).axis
    title = axis[0].upper() + axis[1:]
    if not lines:
        return note(f"{title}: no arm measures this.")
    size = (600, 230) if len(comparison.about) == 1 else (380, 200)
    return chart(title, lines, comparison.unit, low=comparison.floor(name), size=size)


@html_of.register
def _tournament_card(tournament: Tournament) -> Html:
    parts = [heading(f"Tournament on {tournament.board}")]
    if tournament.agents:
        rows = [_standing(tournament, index) for index in range(len(tournament.agents))]
        parts.append(table_of(rows))
        how = "exact" if tournament.exact else "estimated from games, with 95% intervals"
        key = f"Scores are {how}. A numbered column has the score against that rank, in per cent."
        if len(rows) > _MOST_OPPONENTS:
            key += f" Only the first {_MOST_OPPONENTS} columns are shown; to_csv() has them all."
        parts.append(note(key))
    for name, error in tournament.failed:
        parts.append(prose(coloured("Not graded", markup.BAD), " ", tag("b", name), f": {error}"))
    if tournament.unsteady:
        parts.append(note(f"Their answers vary: {short_list(tournament.unsteady)}"))
    if tournament.ignored:
        parts.append(note(f"Neither profiles nor code: {short_list(tournament.ignored)}"))
    return card(*parts)


def _standing(tournament: Tournament, index: int) -> dict[str, str]:
    """From each column's heading to this agent's cell."""
    agent = tournament.agents[index]
    score = percent(agent.score, 1)
    if not tournament.exact:
        score += f" ± {agent.margin:.1%}"
    cells = {"": number(str(index + 1)), "name": agent.name, "score": number(score)}
    cells["rating"] = number(f"{agent.rating:.0f}".replace("-", "−"))
    if any("optimal" in each.strength for each in tournament.agents):
        optimal = agent.strength.get("optimal")
        share = "" if optimal is None else percent(optimal / agent.strength["positions"], 1)
        cells["optimal"] = number(share)
    if any(each.unbeatable_as for each in tournament.agents):
        cells["unbeatable as"] = agent.unbeatable_as
    for other, opponent in enumerate(tournament.agents[:_MOST_OPPONENTS]):
        result = float(tournament.scores[index, other])
        margin = float(tournament.margins[index, other])
        tooltip = f"{agent.name} against {opponent.name}: {result:.1%}"
        if margin:
            tooltip += f" ± {margin:.1%}"
        cell = score_cell(f"{100 * result:.0f}", result, tooltip)
        cells[str(other + 1)] = number("·") if other == index else cell
    return cells


# Reviews


@html_of.register
def _review_card(review: Review) -> Html:
    title = heading(f"Review of {review_text.count_moves(len(review.verdicts))} on {review.board}")
    if not review.verdicts:
        return card(title)
    moves = [verdict.cell for verdict in review.verdicts]
    mistakes = [ply for ply, verdict in enumerate(review.verdicts) if verdict.mistake]
    stones = np.zeros(review.board.cells) if review.start is None else switch_view(review.start)
    for ply, cell in enumerate(moves):
        stones[cell] = 1 if review.mover(ply) == "X" else -1
    board = BoardPicture(review.board, stones, moves=moves, mistakes=[moves[i] for i in mistakes])

    values = review.evaluation("X")
    lines = [
        Line("critic", markup.MUTED, np.arange(len(moves)), review.critic),
        Line("review", markup.X, np.arange(len(values)), values, dots=[i + 1 for i in mistakes]),
    ]
    size = (400, 170 if review.board.classic else 260)
    beside = [chart("Value for X", lines, "moves", low=-1, high=1, size=size)]
    beside.append(tag("div", review_text.accuracy_line(review)))

    parts = [title, prose(review_text.summary(review)), row(board.svg(), column(*beside))]
    if mistakes:
        parts.append(_moves_table(review, mistakes))
    every_move = _moves_table(review, list(range(len(moves))))
    parts.append(tag("details", tag("summary", "Every move"), every_move))
    if not review_text.is_all_proved(review):
        parts.append(note("Values are for the side that moved, and ~ marks an estimate."))
    return card(*parts)


def _moves_table(review: Review, plies: list[int]) -> Html:
    rows = []
    for ply in plies:
        verdict = review.verdicts[ply]
        move = tag(
            "td", _side(review.mover(ply)), Html("&nbsp;"), review.board.cell_name(verdict.cell)
        )
        value = review_text.worth(verdict.value, verdict.got)
        kind = coloured(review_text.kind_of_mistake(verdict), markup.BAD)
        explanation = prose(review_text.explain(verdict, review.board))
        rows.append([number(str(ply + 1)), move, number(value), kind, explanation])
    return table(["move", "played", "value", "", ""], rows)
