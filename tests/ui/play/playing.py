"""Steps that the tests of the Play tab share."""

TWO_PLAYERS = ("v", "end", "up", "enter")


def moves(app):
    record = app.pane("play").game.record
    return record.moves[: record.ply]


async def answered(app):
    """The moves, once the agent has made its own."""
    await app.until(lambda: not app.pane("play").game.agent_to_move)
    return moves(app)


async def finish(app):
    """Play the first free cell of 3×3 until the game ends."""
    record = app.pane("play").game.record
    while await answered(app) is not None and not record.over:
        await app.press(str(list(record.position).index(0) + 1))
