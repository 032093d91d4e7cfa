import runpy
import subprocess
import sys
import warnings

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from pettingzoo.test import api_test, seed_test

import tttac
import tttac.envs
from tests.helpers import ROOT, games
from tttac.envs.picture import O_COLOUR, X_COLOUR
from tttac.support.errors import UserError


@pytest.mark.parametrize(
    ("board", "opponent", "seat"),
    [("3x3", "hard", "x"), ("4x4", "minimax", "O"), ("6x7:4", "lines", "both")],
)
def test_gymnasium_accepts_it_without_a_warning(board, opponent, seat):
    with warnings.catch_warnings(action="error"):
        check_env(
            gymnasium.make("tttac/Game-v0", board=board, opponent=opponent, seat=seat).unwrapped
        )


@pytest.mark.filterwarnings("ignore:Observation")  # it spares only its own games these remarks
@pytest.mark.parametrize("board", ["3x3", "6x7:4"])
def test_pettingzoo_accepts_it(board, capsys):
    api_test(tttac.envs.aec(board), num_cycles=100)
    seed_test(lambda: tttac.envs.aec(board), num_cycles=20)
    assert "Passed API test" in capsys.readouterr().out


@given(games())
def test_two_players_get_the_result_of_the_game(record):
    env, returns = tttac.envs.aec(record.board), {}
    env.reset()
    cells = iter(record.moves)
    for ply, agent in enumerate(env.agent_iter()):
        seen, returns[agent], over, _, _ = env.last()
        if not over:
            planes = seen["observation"].reshape(-1, 2)
            assert np.array_equal(planes[:, 0] - planes[:, 1], record.positions[ply])
            assert np.array_equal(seen["action_mask"], record.positions[ply] == 0)
        env.step(None if over else next(cells))
    to_x = {"X": 1, "O": -1}.get(record.winner, 0)
    assert returns == {"player_1": to_x, "player_2": -to_x}


@pytest.mark.parametrize("seat", ["x", "o"])
def test_the_mean_reward_is_the_exact_return(seat):
    env, generator, total = tttac.envs.GameEnv(seat=seat), np.random.default_rng(0), 0
    env.reset(seed=0)
    for _ in range(3000):
        env.reset()
        over = False
        while not over:
            _, reward, over, _, _ = env.step(generator.choice(np.flatnonzero(env.action_masks())))
            total += reward
    assert total / 3000 == pytest.approx(0.2968 if seat == "x" else -0.2968, abs=0.05)


def test_the_learner_sees_itself_as_plus_one_to_the_end():
    env = tttac.envs.GameEnv(opponent=lambda _: range(9, 0, -1), seat="o")
    assert env.reset()[0].tolist() == tttac.envs.observation("X../.../...").tolist()
    env.step(3)
    seen, reward, over, _, _ = env.step(4)
    assert (seen.tolist(), reward, over) == ([-1, -1, -1, 1, 1, 0, 0, 0, 0], -1, True)


def test_a_taken_cell_loses_and_anything_else_wrong_is_an_error():
    env = gymnasium.make("tttac/Game-v0")
    env.reset(seed=0)
    assert env.action_masks().all()
    for action in (9, -1, 1.5, None):
        with pytest.raises(UserError, match="a cell is 0 to 8"):
            env.step(action)
    env.step(4)
    assert env.step(4)[1:3] == (-1, True)
    with pytest.raises(UserError, match="reset"):
        env.step(0)


def test_the_maskable_ppo_example_leaves_an_agent_to_play(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["maskable_ppo.py", "1"])
    runpy.run_path(str(ROOT / "examples/maskable_ppo.py"))
    assert f"Optimal in {tttac.judge('maskable-ppo')['optimal']:,} of" in capsys.readouterr().out


@pytest.mark.parametrize("action", [np.array([4]), torch.tensor([4]), torch.tensor(4)])
def test_an_action_may_be_an_array_of_one_cell(action):
    env = gymnasium.make("tttac/Game-v0")
    env.reset(seed=0)
    assert env.step(action)[0][4] == 1
    game = tttac.envs.aec()
    game.reset()
    game.step(action)
    assert np.flatnonzero(~game.action_masks()).tolist() == [4]


@pytest.mark.parametrize("action", [np.array([1, 2]), np.array([1.5]), torch.tensor([1, 2])])
def test_any_other_array_is_refused(action):
    env = tttac.envs.GameEnv()
    env.reset()
    with pytest.raises(UserError, match="a cell is 0 to 8"):
        env.step(action)


def test_the_picture_shows_each_stone_in_its_cell_whoever_is_to_move():
    game = tttac.envs.aec("3x4", render_mode="rgb_array")
    game.reset()

    def cells_with(colour):
        image = game.render()
        assert (image.shape, image.dtype) == ((3 * 96, 4 * 96, 3), np.uint8)
        pixels = (image == colour).all(-1).reshape(3, 96, 4, 96)
        return np.flatnonzero(pixels.any((1, 3))).tolist()

    game.step(3)
    assert (cells_with(X_COLOUR), cells_with(O_COLOUR)) == ([3], [])
    game.step(9)
    assert (cells_with(X_COLOUR), cells_with(O_COLOUR)) == ([3], [9])


def test_stable_baselines_makes_it_from_its_id():
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.env_util import make_vec_env

    envs = make_vec_env("tttac/Game-v0", 2, seed=0)
    envs.reset()
    assert envs.step(np.array([0, 4]))[0][[0, 1], [0, 4]].tolist() == [1, 1]
    assert envs.render().shape == (2 * 288, 288, 3)
    model = MaskablePPO("MlpPolicy", "tttac/Game-v0", n_steps=8, batch_size=8, n_epochs=1, seed=0)
    assert model.learn(8).num_timesteps == 8


def test_only_aec_needs_pettingzoo():
    program = """
import sys
sys.modules["pettingzoo"] = None
import gymnasium, tttac.envs
print(gymnasium.make("tttac/Game-v0").reset()[0].shape)
tttac.envs.aec()
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "(9,)\n"
    assert done.stderr.endswith("pip install pettingzoo\n")
