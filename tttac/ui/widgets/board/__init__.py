"""The board widget: tiles with a large X or O on 3×3, and stones on a grid everywhere else."""

from tttac.ui.widgets.board.geometry import fit
from tttac.ui.widgets.board.picture import Mark, Picture
from tttac.ui.widgets.board.view import BoardView

__all__ = ["BoardView", "Mark", "Picture", "fit"]
