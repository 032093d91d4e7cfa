import pytest
from hypothesis import given
from hypothesis import strategies as st

from tttac.learning.schedule import settings_at
from tttac.learning.settings import AIDS_OFF, METHODS, SPECS
from tttac.storage.history import MOST_ROWS, History
from tttac.support.errors import UserError
from tttac.training.choosing import change_settings, choose_settings, non_default_settings


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"clip": 0.1}, "clip does not apply to a2c"),
        ({"method": "textbook", "entropy": 0.1}, "does not apply to textbook"),
        ({"method": "q-learning", "trunk": "separate"}, "does not apply"),
        ({"seat": "o"}, "needs an opponent"),
        ({"steps": 3, "lam": 0.5}, "needs lambda to be off"),
        ({"board": "6x6:4", "equal_weights": True}, "needs the 3x3"),
        ({"board": "4x4", "method": "textbook"}, "3x3 agent"),
        ({"gamma": "nan"}, "gamma 'nan'"),
        ({"gamma": 1.5}, "0 to 1"),
        ({"rate": float("inf")}, "rate"),
        ({"seed": -1}, "seed"),
        ({"batch": 2.5}, "whole number"),
        ({"method": "dqn"}, "one of a2c"),
        ({"gama": 0.9}, "no setting called"),
        ({"board": "15x15", "batch": 100_000}, "memory"),
    ],
)
def test_refusals_name_their_cause(given, cause):
    with pytest.raises(UserError, match=cause):
        choose_settings(given)


def test_text_is_read_as_people_type_it():
    typed = choose_settings({"method": " PPO ", "lambda": " 0.5", "equal-weights": "Off"})
    assert typed == choose_settings({"method": "ppo", "lam": 0.5, "equal_weights": False})


@given(st.sampled_from(list(SPECS)), st.text(max_size=6) | st.floats() | st.integers())
def test_any_value_is_taken_or_refused(name, value):
    try:
        settings = choose_settings({name: value})
    except UserError as error:
        assert str(error).isprintable()
    else:
        assert SPECS[name].read(name, settings.formatted()[name]) == getattr(settings, name)


@pytest.mark.parametrize("board", ["3x3", "4x4", "7x8:5", "15x15"])
@pytest.mark.parametrize("method", [name for name in METHODS if name != "textbook"])
def test_aids_off_leaves_every_aid_out_and_any_can_come_back(method, board):
    given = {"method": method, "board": board, "aids": "off"}
    settings = choose_settings(given)
    assert {name: getattr(settings, name) for name in AIDS_OFF} == AIDS_OFF
    assert choose_settings(given | {"symmetry": "on"}).aids_in_use() == ["symmetry"]
    assert choose_settings(non_default_settings(settings) | {"board": board}) == settings


def test_monte_carlo_on_a_large_board_gets_the_defaults_for_whole_games():
    by_steps, by_method = (
        choose_settings({"board": "15x15"} | x) for x in ({"steps": "mc"}, {"method": "reinforce"})
    )
    assert (by_steps.batch, by_steps.schedule) == (by_method.batch, by_method.schedule)
    assert by_steps.batch < choose_settings({"board": "15x15"}).batch


@pytest.mark.parametrize(("inputs", "batch"), [("per-cell", 5000), ("shortlist", 6000)])
def test_the_memory_guard_counts_whatever_holds_more(inputs, batch):
    near_the_limit = {"board": "15x15", "inputs": inputs, "batch": batch}
    allowed = choose_settings(near_the_limit)
    assert allowed.batch == batch
    for more in {"trunk": "separate"}, {"method": "ppo"}, {"rounds": allowed.rounds + 1}:
        with pytest.raises(UserError, match="GB of memory"):
            choose_settings(near_the_limit | more)


@pytest.mark.parametrize("method", METHODS)
def test_departures_rebuild_the_settings(method):
    settings = choose_settings({"method": method, "gamma": 0.5, "opponent": "lines"})
    assert choose_settings(non_default_settings(settings)) == settings


@pytest.mark.parametrize(
    "given",
    [
        {},
        {"inputs": "per-cell"},
        {"inputs": "per-cell", "rounds": 3, "batch": 64},
        {"steps": "mc"},
        {"steps": "mc", "inputs": "shortlist", "batch": 64},
        {"rollout": "whole", "rate": 0.013},
        {"method": "reinforce", "inputs": "shortlist"},
    ],
    ids=str,
)
def test_departures_rebuild_settings_whose_defaults_follow_other_choices(given):
    settings = choose_settings(given | {"board": "9x9"})
    assert choose_settings(non_default_settings(settings) | {"board": "9x9"}) == settings


@pytest.mark.parametrize(
    ("given", "inputs", "rounds"),
    [
        ({}, "shortlist", 3),
        ({"method": "ppo"}, "shortlist", 3),
        ({"method": "reinforce"}, "per-cell", 0),
        ({"steps": "mc"}, "per-cell", 0),
        ({"inputs": "per-cell"}, "per-cell", 0),
        ({"method": "reinforce", "inputs": "shortlist"}, "shortlist", 3),
        ({"aids": "off"}, "raw", 0),
        ({"board": "4x4"}, "per-cell", 0),
    ],
)
def test_each_network_comes_with_its_own_defaults(given, inputs, rounds):
    settings = choose_settings({"board": "13x13"} | given)
    assert (settings.inputs, settings.rounds) == (inputs, rounds)


def test_a_change_on_resuming_is_applied_or_refused():
    settings = choose_settings({"seed": 3})
    assert change_settings(settings, {"gamma": 0.5, "seed": 3}).gamma == 0.5
    with pytest.raises(UserError, match="seed cannot change"):
        change_settings(settings, {"seed": 4})


def test_a_schedule_falls_and_then_holds():
    settings = choose_settings({})
    first, last, later = (settings_at(settings, n * settings.schedule) for n in (0, 1, 50))
    assert last == later
    assert last.entropy == pytest.approx(first.entropy * settings.cooling)


def test_history_stays_bounded_and_spans_the_run():
    history = History()
    for updates in range(0, 300_000, 100):
        history = history.with_row({"updates": updates})
    kept = history.column("updates")
    assert len(kept) <= MOST_ROWS
    assert (kept[0], kept[-1]) == (0, 299_900)
    assert max(kept[1:] - kept[:-1]) < 300_000 / 40
