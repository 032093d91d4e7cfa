"""The default settings. `settings.py` has those for `a2c` on 3×3, and these tables change them."""

from typing import Any

from tttac.game.rules import is_cramped
from tttac.learning.settings import AIDS_OFF, SPECS, WHOLE, Settings
from tttac.support.errors import UserError

Table = dict[str, Any]

# fmt: off
BEYOND_3X3: Table = {
    "inputs": "per-cell", "width": 24, "equal_weights": False, "explore": 0.9,
    "batch": 32, "rollout": 8, "schedule": 12_000, "gamma": 0.97, "entropy": 0.07, "cooling": 0.3,
    "rate": 0.016, "rate_decay": 0.1, "momentum": 0.9, "memory": 0.99,
}
# An unbeatable agent must be right in every rare position, so it needs many short rollouts.
SOLVABLE: Table = {"batch": 384, "rollout": 2, "schedule": 1300, "explore": 1.0, "cooling": 0.2}
SHORTLIST: Table = {
    "inputs": "shortlist", "width": 48, "rounds": 3, "batch": 64, "schedule": 4000,
    "entropy": 0.05, "cooling": 0.4,
    "rate": 0.013, "rate_decay": 0.08, "momentum": 0.8, "memory": 0.995,
}
AGAINST_DRAWS: Table = {"contempt": 0.5, "abandon": 0.4, "gamma": 0.985}

# The learning rates above need preconditioning. These are for Adam alone.
PLAIN_ADAM: Table = {"rate": 0.003, "rate_decay": 0.2, "momentum": 0.9, "memory": 0.99}
PLAIN_ADAM_3X3: Table = {
    "rate": 0.008, "batch": 512, "schedule": 2000, "entropy": 0.15, "cooling": 0.3,
}
PLAIN_NETWORK: Table = {"width": 128, "rounds": 0}

# Nothing is known about a user's layers, and its strength should come from those layers alone.
OWN_MODEL: Table = {"precondition": False, "contempt": 0.0, "inputs": "raw", "rounds": 0}
# A model that learns slowly should first learn the positions that most games pass through.
OWN_MODEL_3X3: Table = {"rate": 0.012, "batch": 2048, "explore": 0.5, "equal_weights": False}
# A user's loss may read `batch.returns`, which is the real return only if the games are finished.
OWN_LOSS: Table = {"rollout": WHOLE, "contempt": 0.0}
# These make the run call a user's function.
OWN_GAE: Table = {"lam": 0.9}
OWN_N_STEP: Table = {"steps": 3, "lam": None}

# SGD does not normalise the gradient. It needs more updates, and diverges with a high rate.
SGD: Table = {"rate": 0.05, "rate_decay": 1.0}
SGD_3X3: Table = {"rate": 0.15, "schedule": 3000}
SGD_ONE_GAME: Table = {"rate": 0.005}
# fmt: on

# A loss that broadcasts by mistake pairs every move with every other, so its batch must be small.
LARGEST_BATCH_OF_OWN_LOSS = 1024


def default_settings(outline: Settings, chosen: Table, own_parts: set[str]) -> Table:
    """The defaults for a run.

    `outline` has the run's method, board, aids and code. `chosen` has the user's settings, and
    `own_parts` the names of what the user's code replaces.
    """
    method = outline.declared
    board = outline.board
    of_method = _method_defaults(outline)
    uses_sgd = chosen.get("optimiser") == "sgd"
    if "batch" not in method.takes:  # It plays one game at a time, exactly as its file says.
        return of_method | AIDS_OFF | (SGD_ONE_GAME if uses_sgd else {})

    larger = not board.classic
    own_model = "Model" in own_parts
    plain = own_model or not outline.aids
    of_code = _combine(
        (OWN_LOSS, "loss" in own_parts),
        (OWN_N_STEP, "n_step_returns" in own_parts and "steps" in method.takes),
        (OWN_GAE, "gae" in own_parts and "lam" in method.takes and not of_method.get("lam")),
    )
    whole_games = with_choices(outline.changed(of_method | of_code), chosen).whole_games
    # Q methods must value every move. Whole games give the deeper network too few games an update.
    suits_shortlist = not (plain or method.heads.q or whole_games)
    shortlist = chosen["inputs"] == "shortlist" if "inputs" in chosen else suits_shortlist
    unsolved = larger and not board.solvable

    # Each table that applies overrides the ones above it.
    defaults = _combine(
        (BEYOND_3X3, larger),
        (SOLVABLE, larger and board.solvable),
        (SHORTLIST, unsolved and shortlist),
        (AGAINST_DRAWS, unsolved and is_cramped(board) and "contempt" in method.takes),
        (of_method, True),
        (PLAIN_ADAM, plain),
        (PLAIN_ADAM_3X3, plain and not larger),
        (AIDS_OFF | PLAIN_NETWORK, not outline.aids),
        (OWN_MODEL, own_model),
        (OWN_MODEL_3X3, own_model and outline.aids and not larger),
        (of_code, True),
        (SGD, uses_sgd),
        (SGD_3X3, uses_sgd and not larger),
    )

    # The rest follows from the size of the board and from the network.
    if larger:
        defaults["schedule"] //= defaults.get("epochs", 1)
    if larger and whole_games:  # Every move of a game is held in memory, and an update takes long.
        defaults["batch"] = max(8, 2048 // board.cells)
        defaults["schedule"] = defaults["schedule"] * 16 // board.cells
    elif "loss" in own_parts:
        defaults["batch"] = min(defaults.get("batch", 512), LARGEST_BATCH_OF_OWN_LOSS)
    if own_model:
        defaults["symmetry"] = outline.aids and board.listable
    per_cell = with_choices(outline.changed(defaults), chosen).per_cell
    return {"reflex": outline.aids and per_cell and method.heads.actor} | defaults


def _combine(*tables: tuple[Table, bool]) -> Table:
    combined: Table = {}
    for table, applies in tables:
        if applies:
            combined |= table
    return combined


def _method_defaults(outline: Settings) -> Table:
    method = outline.declared
    for_board = method.defaults if outline.board.classic else method.defaults_beyond_3x3
    if for_board is None:
        raise UserError(f"{method.name} is a 3x3 agent: choose a2c for {outline.board}")
    specs = dict(method.settings)
    if outline.code and outline.code.method:  # Its loss needs its new settings under any method.
        own_specs = outline.code.method.settings
        specs |= {name: spec for name, spec in own_specs.items() if name not in SPECS}
    return {name: spec.default for name, spec in specs.items()} | dict(for_board)


def with_choices(settings: Settings, chosen: Table) -> Settings:
    """Choosing `steps` turns GAE off, unless `lam` is chosen too."""
    implied = {"lam": None} if "steps" in chosen else {}
    return settings.changed(implied | chosen | {"chosen": settings.chosen.union(chosen)})
