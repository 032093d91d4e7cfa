"""The game: rules, notation, symmetries and exact solving.

A position is an int8 array over the cells in reading order, seen by the side to move: +1 for its
own stones, −1 for the other side's, 0 for free. Arrays put cells first and games last, so a batch
has the shape (cells, games) and a mask of shape (games,) broadcasts over it.
"""
