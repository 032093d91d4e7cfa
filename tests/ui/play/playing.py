"""Steps that the tests of the Play tab share."""

from textual import events


def two_players(app):
    """Do what "two players" in the opponent chooser does. Drawing that dialog is slow."""
    match_setup = app.pane("play").match_setup
    match_setup.next_agents = {}
    match_setup.new_game()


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
        app.pane("play").controller.play(list(record.position).index(0))
    await app.pilot.pause()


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


async def enter(app, text):
    """Submit a text in the field that has the focus. Typing would draw a frame for each key."""
    app.app.focused.value = text
    await app.pilot.pause()
    await app.press("enter")
