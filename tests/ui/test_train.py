import multiprocessing

import tttac
from tests.helpers import same_weights
from tttac.profiles.autosaves import list_autosaves


async def settled(app):
    """The run, once the worker has carried out every order so far."""
    future = app.pane("train").trainer.checkpoint()
    await app.until(future.done)
    return future.result()


async def test_the_tab_starts_and_pauses_the_worker(launch):
    async with launch() as app:
        await app.press("t")
        await app.sees("running", "games/s on cpu", "optimal")
        await app.press("f")
        await app.sees("4,520 perfect")
        await app.press("p")
        paused_at = (await settled(app)).counters.updates
        await app.press("5", "u", "h")
        assert (await settled(app)).counters.updates == paused_at
        await app.press("t")
        await app.until(lambda: app.pane("train").snapshot.counters.updates > paused_at)


async def test_watching_changes_nothing_and_a_saved_agent_plays_after_a_restart(launch):
    async with launch() as app:
        await app.press("t")
        await app.sees("running")
        await app.press("v", "+", "u", "u", "v", "u", "s")
        await app.type("../x")
        await app.sees("cannot use the name")
        await app.press("ctrl+u")
        await app.type("mine")
        await app.sees("Saved as mine")
        await app.press("s")
        await app.type("MINE")
        await app.sees("Replace it?")
        await app.press("n", "g")
        await app.sees("O trainee")
    saved = tttac.load("mine").checkpoint
    assert same_weights(
        saved.weights, tttac.train(games=saved.counters.games).agent.checkpoint.weights
    )
    async with launch() as app:
        await app.press("a")
        await app.sees("mine", "Autosaves")
        await app.press("enter")
        await app.sees("O mine")
        await app.press("t")
        await app.sees("running")
        assert (await settled(app)).counters.updates >= saved.counters.updates >= 3


async def test_a_reset_keeps_the_run_it_replaces(launch):
    async with launch() as app:
        await app.press("t")
        await app.sees("running")
        await app.press("u", "r")
        await app.type("7")
        await app.sees("seed 7")
        await app.press("u")
        await settled(app)
    assert sorted(
        tttac.load(x.path).checkpoint.settings.seed for x in list_autosaves().profiles
    ) == [0, 7]


async def test_the_inspector_on_the_textbook_method(launch):
    async with launch() as app:
        await app.press("t")
        await app.sees("running")
        await app.press("n", "right")
        await app.sees("textbook*", "factor")
        await app.press("enter")
        await app.sees("textbook seed 0")
        await app.press("v", "u")
        await settled(app)
        await app.sees("paused", "δ = r + γ V(s′) − V(s)", "a: X plays", "before", "training games")


async def test_the_form_refuses_a_bad_value(launch):
    async with launch() as app:
        await app.press("t", "n", "down", "down")
        await app.type("1.5")
        await app.sees("must be a number from 0 to 1", "New run")


async def test_pinning_scrubbing_and_browsing_mistakes(launch):
    async with launch() as app:
        await app.press("t")
        await app.sees("running")
        await app.press("u", "u", "5")
        await app.sees("Value for O")
        await app.press(*["left"] * 12)
        await app.sees("At update 0")
        await app.press("v", "v")
        await app.sees("distinct", "plays")
        await app.press("down")
        pane = app.pane("train")
        assert (pane.pinned.position == pane.snapshot.mistakes[0].position).all()


async def test_a3c_runs_inside_the_app_and_ends_with_it(launch):
    async with launch() as app:
        await app.press("t", "n")
        await app.type("a3c")
        await app.sees("a3c seed 0", "updates stale")
        assert len(multiprocessing.active_children()) == 2
    assert multiprocessing.active_children() == []


async def test_divergence_is_shown_and_the_app_carries_on(launch):
    async with launch() as app:
        await app.press("t", "n", *["down"] * 7)
        await app.type("10")
        await app.sees("diverged", "stopped")
        await app.press("g")
        await app.sees("O trainee")


async def test_a_large_board_shows_an_estimate_as_an_estimate(launch):
    async with launch(board="7x7:4") as app:
        await app.press("t")
        await app.sees("vs lines", "±", "an estimate")
        assert "optimal" not in app.text
