import multiprocessing
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tttac.experiments import pool
from tttac.experiments.catalogue import EXPERIMENTS


async def test_the_estimators_follow_the_dials(launch):
    async with launch() as app:
        await app.press("l", "left", "left")
        await app.sees("young", "n = 1  variance 0.000", "Yes: V(s) lowers it")
        await app.press(*["right"] * 9, "down", "right")
        await app.sees("λ = 0.55", "mixes every n")
        await app.press("down")
        await app.sees("bias² vs γ=1")
        await app.press("down", "right")
        await app.sees("trained", "n = 7", "bias² 0.000")
        await app.burst("f", *"e.svg", "enter")
        await app.until(Path("e.svg").exists)


async def test_a_position_too_open_to_sum_over_says_so(launch):
    async with launch(board="4x4") as app:
        await app.burst("l", "v", *"random", "enter")
        await app.sees("Exact estimators need")
        await app.press("!")
        await app.sees("Not here. V(s) adds variance", "Usual case")
        await app.press("!")
        await app.sees("Yes: V(s) lowers it", "Exception")


@pytest.fixture
def in_threads(monkeypatch):
    """This saves the time that processes take to start."""
    with ThreadPoolExecutor(1) as threads:
        monkeypatch.setattr(pool, "on_own_cores", lambda jobs, _: pool.on_executor(jobs, threads))
        yield


async def test_an_experiment_shows_its_quantity_and_keeps_its_results(
    launch, in_threads, monkeypatch
):
    monkeypatch.setitem(EXPERIMENTS, "entropy", EXPERIMENTS["entropy"]._replace(games=100))
    digit = str(list(EXPERIMENTS).index("entropy") + 1)
    async with launch() as app:
        await app.press("l", "tab", digit)
        await app.sees("done", "5 seeds", "B entropy=0 ", "entropy of the policy", "Optimal: ")
        words = " ".join(app.text.replace("│", " ").split())
        for finding in app.pane("compare").comparisons["entropy"].comparison.findings:
            assert finding in words
        await app.burst("s", *"~nobody-at-all/a.csv", "enter")
        await app.sees("cannot use the path")
        await app.burst("escape", "escape")
        await app.sees("What it tests")
        await app.burst(digit, "s", "enter", "f", "enter")
        await app.until(Path("entropy.png").exists)
        assert Path("comparison.csv").read_text().startswith("arm,seed,updates")


async def test_a_refused_form_comes_back_as_it_was_typed(launch, in_threads):
    async with launch() as app:
        await app.burst("l", "tab", "n", *"a2c;ppo,gamma=7", "down", "2", "down", *"100", "enter")
        await app.sees("a2c;ppo,gamma=7", "must be a number from 0 to 1")
        await app.burst("end", "backspace", "1", "enter")
        await app.sees("done · 4/4", "2 seeds, 100 games each", "B ppo gamma=1")
        await app.sees("The arms differ in these settings: method (a2c, ppo); gamma (0.9, 1.0)")


async def test_a_comparison_can_be_cancelled(launch):
    async with launch() as app:
        await app.burst("l", "tab", "n", "down", "down", *"1000s", "enter")
        await app.until(multiprocessing.active_children)
        await app.press("delete")
        await app.sees("cancelled")
        await app.until(lambda: not multiprocessing.active_children())


KEYS = [
    *"123456789nvhursexomgcfykdiij.>![]+-?",
    *"pptlab",
    "enter",
    "enter",
    "space",
    "escape",
    "escape",
    "escape",
    "up",
    "down",
    "left",
    "right",
    "backspace",
    "tab",
    "delete",
]


@pytest.mark.parametrize(("seed", "board"), [(0, "3x3"), (1, "3x3"), (2, "4x5:3"), (3, "15x15")])
async def test_a_storm_of_keys_clicks_and_resizes(launch, seed, board):
    storm = random.Random(seed)
    async with launch(board=board) as app:
        for _ in range(50):
            roll, (width, height) = storm.random(), app.app.size
            if roll < 0.08:
                await app.pilot.resize_terminal(
                    *storm.choice([(20, 5), (47, 13), (80, 24), (160, 48)])
                )
            elif roll < 0.2:
                await app.pilot.click(offset=(storm.randrange(width), storm.randrange(height - 1)))
            else:
                await app.press(storm.choice(KEYS))
        await app.pilot.resize_terminal(80, 24)
        await app.press("escape", "escape", "escape", "p")
        await app.sees("v Opponent")
