import multiprocessing

import numpy as np
import psutil
import pytest

import tttac
from tests.helpers import new_run, position, run_from, same_weights, stepped
from tttac.evaluation.exact.greedy_strength import CompleteStrength
from tttac.game.record import mover
from tttac.game.rules import rules_of
from tttac.game.solvers.minimax import minimax
from tttac.storage import store
from tttac.storage.format import read
from tttac.support.errors import DivergedError, UserError

VARIANTS = [
    {},
    {"aids": "off"},
    {"aids": "off", "method": "ppo", "symmetry": True, "explore": 0.5, "equal_weights": True},
    {"method": "textbook", "seat": "both", "factor": "both", "critic_rate": 0.001},
    {"method": "textbook", "optimiser": "sgd"},
    {"method": "reinforce"},
    {"method": "q-critic"},
    {"method": "q-learning"},
    {"method": "ppo", "lam": 0.9},
    {"steps": 3, "trunk": "separate", "opponent": "minimax", "seat": "o"},
    {"batch": 8, "inputs": "per-cell", "rollout": 2},
    {"board": "5x6:4"},
    {"board": "5x6:4", "inputs": "per-cell", "rounds": 2, "contempt": 0.5, "abandon": 0.7},
    {"board": "5x7:4", "method": "ppo", "batch": 8, "contempt": 0.5, "opponent": "random"},
    {"batch": 8, "inputs": "per-cell", "rounds": 1, "contempt": 0.3},
    {"board": "4x4", "method": "ppo", "opponent": "lines"},
    {"board": "4x4", "method": "reinforce", "inputs": "lines"},
    {"board": "4x4", "method": "q-learning"},
]


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 2**63 - 1])
def test_a2c_becomes_perfect(seed):
    trained = tttac.train(seed=seed, until="perfect")
    assert trained.reached == "perfect"
    assert trained.updates < 100


def test_the_default_schedule_ends_perfect_with_a_true_critic():
    judged = CompleteStrength(tttac.train(seed=11).agent.player)
    assert judged.optimal == 4520
    assert (
        np.abs(judged.prediction.value - minimax(judged.tree, judged.player.gamma)[1]).mean() < 0.05
    )


@pytest.mark.parametrize("method", ["reinforce", "q-critic", "q-learning", "ppo", "a3c"])
def test_every_batched_method_becomes_unbeatable(method):
    assert tttac.train(method=method, until="unbeatable").reached


def test_textbook_learns_to_beat_random_and_is_weak_against_good_play():
    figures = tttac.train(method="textbook", games=2500).agent.evaluate()
    assert figures["return_vs_random_as_x"] > 0.8
    assert not figures["unbeatable_as_o"]


@pytest.mark.parametrize("settings", VARIANTS, ids=str)
def test_resuming_from_a_file_gives_the_same_weights(settings):
    saved = read(store.save("half", stepped(new_run(**settings), 8).checkpoint()))
    resumed = stepped(run_from(saved), 8)
    at_once = stepped(new_run(**settings), 16)
    assert same_weights(resumed.weights(), at_once.weights())
    assert resumed.counters[:4] == at_once.counters[:4]


@pytest.mark.parametrize("settings", VARIANTS, ids=str)
def test_the_inspected_move_is_real_and_its_numbers_add_up(settings):
    run, unwatched = new_run(**settings), stepped(new_run(**settings), 6)
    rules, chosen = rules_of(run.settings.board), run.settings
    for _ in range(6):
        before = run.player()
        run.step()
        run.diagnostics(run.player())
        move = run.example(None)
        assert move.position[move.cell] == 0
        assert move.policy == pytest.approx(
            before.predict(move.position[:, None]).policy[:, 0], abs=1e-4
        )
        after, won, over = rules.play(move.position[:, None], np.array([move.cell]))
        if chosen.self_play:
            assert (move.reward, move.next_position is None) == (won[0], over[0])
            assert over[0] or np.array_equal(move.next_position, after[:, 0])
        elif chosen.seat != "both":
            assert mover(move.position) == chosen.seat.upper()
        ahead = (-1 if chosen.self_play else 1) * chosen.gamma * move.next_value
        assert move.delta == pytest.approx(move.reward + ahead - move.value, abs=1e-5)
    assert same_weights(run.weights(), unwatched.weights())


@pytest.mark.parametrize("text", [".X./.O./..X", "X../.O./.X.", "..X/XO./..."])
def test_the_inspector_prefers_the_pinned_position_in_any_orientation(text):
    wanted, run = position(text), new_run()
    before = run.player().predict(wanted[:, None]).policy[:, 0]
    move = stepped(run, 1).example(wanted)
    assert np.array_equal(move.position, wanted)
    assert move.policy == pytest.approx(before, abs=1e-5)
    assert move.next_position[move.cell] == -1


def test_dull_games_are_left_and_counted_as_draws():
    run = stepped(new_run(board="9x9:6", batch=8, rollout=24, abandon=0.9, explore=0), 1)
    assert run.counters.draws == 8  # A game that someone won had restarted, and is abandoned too.
    assert not run.checkpoint().state["games"].any()


def test_the_critic_has_its_own_step_size():
    run = new_run(method="textbook", rate=0.001, critic_rate=0.01)
    before, after = run.weights(), stepped(run, 1).weights()
    for name, rate in (("actor.bias", 0.001), ("critic.bias", 0.01)):
        assert np.abs(after[name] - before[name]).max() == pytest.approx(rate, rel=0.01)


def test_a_diverging_run_stops_with_usable_weights():
    run = new_run(rate=10)
    with pytest.raises(DivergedError, match="last good weights"):
        stepped(run, 50)
    assert read(store.save("kept", run.checkpoint())).player().predict(
        position("X../.../...")[:, None]
    ).policy.sum() == pytest.approx(1)


def test_a3c_has_real_workers_with_stale_gradients_and_reports_a_death():
    others = set(multiprocessing.active_children())
    run = new_run(method="a3c", workers=3)
    try:
        workers = set(multiprocessing.active_children()) - others
        assert len(workers) == 3
        assert max(stepped(run, 1).metrics["staleness"] for _ in range(30)) >= 1
        victim = workers.pop()
        psutil.Process(victim.pid).kill()
        victim.join()
        with pytest.raises(UserError, match=r"A3C worker \d died"):
            stepped(run, 20)
    finally:
        run.close()
    assert set(multiprocessing.active_children()) == others


def test_without_aids_it_still_becomes_unbeatable():
    assert tttac.train(aids="off", until="unbeatable").reached
