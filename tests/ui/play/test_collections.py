from pathlib import Path

import pytest

from tests.ui.play.playing import enter, moves

GAMES = "(;SZ[3]PB[Ann]PW[Bob];B[bb];W[ba])(;RU[renju];B[hh])(;SZ[3]PB[Cy]PW[Di];B[aa])"


@pytest.mark.parametrize("keys", [["down", "enter"], ["3", "enter"]])
async def test_a_file_with_several_games_offers_a_choice(launch, keys):
    Path("all.sgf").write_text(GAMES)
    async with launch() as app:
        await app.press("g")
        await enter(app, "all.sgf")
        await app.sees("Choose one of 3 games", "Ann vs Bob", "cannot be read", "Cy vs Di")
        await app.burst("down", "enter")
        await app.sees("renju")
        await app.burst(*keys)
        await app.sees("X Cy", "O Di")
        assert moves(app) == [0]
