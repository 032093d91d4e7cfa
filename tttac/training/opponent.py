"""A run's fixed opponent. A profile is copied into the run, so replacing it changes nothing."""

from dataclasses import replace

from tttac.agent.player import Player
from tttac.agent.table import TablePlayer, positions_in_table
from tttac.evaluation.agents import Agent, named_opponent
from tttac.evaluation.repeatability import average_choices, is_repeatable_everywhere
from tttac.learning.settings import Settings
from tttac.storage.agents_by_name import is_built_in
from tttac.storage.checkpoint import Checkpoint


def _copy_of(agent: Agent, settings: Settings) -> Checkpoint | TablePlayer | None:
    """None for a built-in agent, and for one that cannot play without its code."""
    if is_built_in(agent.player):
        return None
    run = agent.checkpoint
    if run:
        if run.settings.own_model and not run.table:
            return None
        return Checkpoint(run.settings, run.weights, run.counters, table=run.table, run_id="0")
    as_table = isinstance(agent.player, TablePlayer) or settings.tabulated
    return _table_of(agent.player) if as_table else None


def _table_of(player: Player) -> TablePlayer:
    """A player that draws at random stays random: its table has the share of each move."""
    table = TablePlayer.of(player)
    positions = positions_in_table(player.board).positions
    if not player.may_vary or is_repeatable_everywhere(player, positions):
        return table
    shares = table.table._replace(policy=average_choices(player, positions))
    return replace(table, table=shares, samples=True)


def with_opponent(start: Checkpoint) -> tuple[Checkpoint, Player | None]:
    """The run with a copy of its opponent, and that opponent as a player. In self-play, None."""
    settings = start.settings
    if settings.self_play or start.opponent:
        return start, start.opponent_player(settings.board)
    agent = named_opponent(settings)
    start = replace(start, opponent=_copy_of(agent, settings))
    return start, start.opponent_player(settings.board) or agent.player
