"""The game: its rules, its file formats, its symmetries and exact solvers.

A position is an int8 array with one entry for each cell, in reading order. It is seen from the
side to move, which is called the mover: +1 is the mover's stone, −1 is the opponent's, and 0 is a
free cell. A batch of positions has the shape (cells, games), so that a mask with the shape
(games,) broadcasts over it.
"""
