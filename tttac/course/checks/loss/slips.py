"""The usual slips in a return, which the actor's weight and the critic's target both contain."""

from tttac.course.checks.loss.formula import Formula, Term, close, read_formula
from tttac.course.checks.loss.gradients import Probe, differ

_TD_TARGET = "reward + settings.gamma * next_value"
_SMALLEST_GAMMA = 0.7  # A smaller number in the place of γ is taken for a slip.


def slip_in_return(probe: Probe, formula: Formula, term: Term) -> str | None:
    """What is wrong with the formula, apart from its V(s) and its Q(s,a)."""
    if formula.last_value:
        return (
            "Multiply only next_value by (1 - done), or nothing. The last move of a game is "
            "treated differently, although it is the only one with a reward."
        )
    if formula.is_a_return:
        return _slip_in_gamma(probe, formula, term)

    reward, next_reward = formula.rewards[:2]
    value, next_value = formula.values[:2]
    if not any(formula.rewards):
        return (
            "The reward is left out: add it, and do not multiply it by (1 - done), because it "
            "comes only with the last move."
        )
    if not formula.looks_ahead:
        if _reads_next_value_at_the_end(probe, term):
            return "done is the wrong way round: multiply next_value by (1 - done), or by nothing."
        return (
            f"The reward stands in place of the return: use batch.returns, or {_TD_TARGET}. "
            "Only the last move has a reward."
        )
    if formula.is_one_step and next_value < 0 < value:
        return f"V(s) and V(s′) are swapped: write {_TD_TARGET} - value."
    if formula.is_one_step and next_value < 0:
        return (
            f"next_value has the wrong sign: write {_TD_TARGET}. It is already the value for the "
            "player who moved."
        )
    if formula.is_geometric and formula.bootstraps and 0 < formula.gamma <= 1:
        return (
            f"Give sum_ahead the discount settings.gamma * λ, with λ from 0 to 1. It has "
            f"{next_reward:.3g}, and with γ = {formula.gamma:.3g} that is not GAE."
        )
    if next_reward < 0 < reward:
        return "Give sum_ahead a positive discount. It already applies the signs of self-play."
    if next_reward > 0 and next_value > 0 and formula.gamma > 1:
        return f"The future is counted twice: use either batch.returns or {_TD_TARGET}."
    return f"Use batch.returns or {_TD_TARGET}. This sum of rewards and values is not a return."


def _reads_next_value_at_the_end(probe: Probe, term: Term) -> bool:
    changed = probe.at_scale(1.0, next_value=probe.batch.next_value + probe.batch.done)
    return differ(getattr(changed, term), getattr(probe.at_scale(1.0), term))


def _slip_in_gamma(probe: Probe, formula: Formula, term: Term) -> str | None:
    gamma = probe.settings.gamma
    if close(formula.gamma, gamma):
        return None
    if formula.bootstraps and close(formula.gamma, 1):
        return f"γ is missing or misplaced: write {_TD_TARGET}."
    if _SMALLEST_GAMMA < formula.gamma + 0.001 < 1.002:
        # A γ that is written as a number stays the same when the setting changes.
        other = read_formula(Probe(probe.settings.changed({"gamma": 0.8 * gamma})), term)
        if other and close(other.gamma, formula.gamma):
            return None
    return (
        f"Discount each step once, by settings.gamma. The next step counts {formula.gamma:.2f} "
        f"times, but γ is {gamma:g}."
    )


def note_on_gamma(probe: Probe, formula: Formula) -> str:
    if not formula.looks_ahead or close(formula.gamma, probe.settings.gamma):
        return ""
    own = round(formula.gamma, 3)
    return f" It has its own γ = {own:g}: write settings.gamma, or train with --gamma {own:g}."


def smallest_example(probe: Probe, found: Formula, expected: Formula, what: str) -> str:
    """The shortest game on whose first move two formulas differ, as a sentence."""
    value = 0.25
    next_value = 0.5
    q = 0.75
    estimates = f"value {value}" + (f", q {q}" if probe.settings.heads.q else "")

    def on_one_move(formula: Formula) -> float:
        of_value = formula.values[0] + formula.last_value
        return formula.rewards[0] + of_value * value + formula.q * q

    def on_two_moves(formula: Formula) -> float:  # The other player wins with the second move.
        future = formula.values[1] * next_value - formula.rewards[1]
        return future + formula.values[0] * value + formula.q * q

    returns = -probe.settings.gamma
    games = {
        f"one move with reward 1, {estimates}": on_one_move,
        f"move 1 of 2, with reward 0, {estimates}, next_value {next_value}, returns {returns:g}": (
            on_two_moves
        ),
    }
    for game, result_of in games.items():
        right = round(result_of(expected), 3) + 0.0  # Adding 0.0 turns −0.0 into 0.0.
        actual = round(result_of(found), 3) + 0.0
        if not close(right, actual):
            return f" For {game}, the {what} should be {right:g}, not {actual:g}."
    return ""
