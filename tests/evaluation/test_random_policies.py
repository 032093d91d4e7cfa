"""A policy that draws its moves itself never gets an exact result."""

import random
from pathlib import Path

import pytest

import tttac
from tests.helpers import cli, cli_json
from tttac.support.errors import UserError
from tttac.training.opponent import _table_of


def random_when(condition):
    dice = random.Random(0)

    def policy(position):
        if condition(position):
            return [dice.random() for _ in range(9)]
        return range(9, 0, -1)

    return policy


def late(position):
    return position.count(".") <= 5


def in_few_positions(position):
    return position.startswith("XO./") and position.count(".") >= 5


@pytest.mark.parametrize("condition", [late, in_few_positions])
def test_it_plays_real_games_and_is_not_saved(condition):
    agent = tttac.load(random_when(condition))
    assert agent.match("random").margin > 0
    result = tttac.tournament([agent, "random", "minimax"])
    order = [each.name for each in result.agents]
    assert (result.exact, result.unsteady) == (False, ["policy()"])
    assert result.margins[order.index("policy()"), order.index("random")] > 0
    assert result.margins[order.index("minimax"), order.index("random")] == 0
    with pytest.raises(UserError, match="answers differently"):
        agent.save("frozen")


def test_as_a_training_opponent_it_stays_random():
    table = _table_of(tttac.load(random_when(late)).player)
    assert table.samples
    assert (table.table.policy.max(0) < 1).mean() > 0.5


def test_eval_says_that_it_is_not_exact():
    Path("late.py").write_text(
        "import random\n"
        "def policy(p):\n"
        " return [random.random() for _ in range(9)] if p.count('.') < 6 else range(9, 0, -1)"
    )
    assert cli_json("eval", "late.py")["exact"] is False
    assert "10,000 games" in cli("eval", "late.py").stdout
