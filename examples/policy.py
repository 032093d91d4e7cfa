"""An agent of your own, with no learning: win, else block, else prefer the centre and corners.

tttac eval policy.py                  its exact strength
tttac --agent policy.py               play against it
tttac profiles import policy.py mine  keep it as a table, which runs no code
"""

ROWS = [(0, 1, 2), (3, 4, 5), (6, 7, 8)]
LINES = [*ROWS, *zip(*ROWS, strict=True), (0, 4, 8), (2, 4, 6)]
LIKING = [2, 1, 2, 1, 3, 1, 2, 1, 2]


def winning_cells(position):
    """The cells that would complete a line: for the side to move, and for the other."""
    cells = position.replace("/", "")
    sides = "XO" if cells.count("X") == cells.count("O") else "OX"
    lines = [(line, [cells[cell] for cell in line]) for line in LINES]
    return [
        {line[marks.index(".")] for line, marks in lines if sorted(marks) == [".", side, side]}
        for side in sides
    ]


def policy(position):
    """A weight for each cell of a position such as "XO./.X./...". Taken cells are ignored."""
    wins, threats = winning_cells(position)
    urgent = wins or threats
    return [cell in urgent for cell in range(9)] if urgent else LIKING


def value(position):
    """Optional: the return that the side to move expects, from -1 to 1."""
    wins, threats = winning_cells(position)
    return 1 if wins else -1 if len(threats) > 1 else 0
