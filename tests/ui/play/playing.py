"""Steps that the tests of the Play tab share."""

from textual import events

TWO_PLAYERS = ("v", *"two", "enter")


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


def state(app):
    return app.pane("play").controller.state


async def paste(app, text, *expected):
    app.app.post_message(events.Paste(text))
    await app.sees(*expected)


async def click(app, text):
    """Click the first character of a text on the screen."""
    await app.sees(text)
    row, line = next(each for each in enumerate(app.text.splitlines()) if text in each[1])
    await app.pilot.click(offset=(line.index(text), row))
