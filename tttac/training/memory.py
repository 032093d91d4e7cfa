"""An estimate of the memory that an update needs, made before any of it is allocated."""

from tttac.agent.networks import LISTED
from tttac.learning.settings import Settings
from tttac.support.errors import UserError

MOST_BYTES = 6e9
_GPU_BATCHES = 16  # A GPU's batch is at most this many times the CPU's.
_GPU_BYTES = 1.2e9  # This keeps the process under 2 GB when a GPU's run is resumed on a CPU.


def update_bytes(settings: Settings) -> float:
    """Every move's activations are held until the backward pass, which adds their gradients."""
    moves = settings.batch * settings.moves_per_update
    cells = settings.board.cells
    trunks = 2 if settings.trunk == "separate" else 1
    if settings.plays_from_a_table:  # The network sees each position only once.
        return 300.0 * moves
    if settings.own_model:  # This assumes a few convolutions.
        return 1500.0 * moves * cells
    if not settings.per_cell:
        return 4.0 * moves * (60 * cells + 8 * trunks * settings.width)
    k = settings.board.k
    width = settings.width
    rounds = settings.rounds
    if settings.inputs == "shortlist":
        numbers = 45 * k + trunks * (3 * width + rounds * (3 * width + 16 * k))
        numbers = 15 * cells + LISTED * numbers
    else:
        numbers = cells * (16 * k + 10 + trunks * (3 * width + rounds * (width + 200)))
    # A second epoch has all the moves in one forward pass, so it holds all their gradients too.
    return 4.0 * moves * numbers * (2 if settings.epochs > 1 else 1)


def check_memory(settings: Settings) -> None:
    needed = update_bytes(settings)
    if needed > MOST_BYTES:
        raise UserError(
            f"one update would need about {needed / 1e9:.0f} GB of memory, and the limit is "
            f"{MOST_BYTES / 1e9:.0f}: lower batch, rollout or width"
        )


def gpu_batch(settings: Settings) -> int:
    fitting = int(_GPU_BYTES // update_bytes(settings))
    return settings.batch * min(max(fitting, 1), _GPU_BATCHES)
