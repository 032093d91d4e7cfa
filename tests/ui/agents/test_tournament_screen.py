from tttac.storage import store


async def test_managing_profiles(launch, young):
    young.save("first")
    young.save("zz broken").write_bytes(b"junk")
    async with launch() as app:
        await app.press("a")
        await app.sees("first", "% optimal", "damaged")
        await app.press("r")
        await app.type("second")
        await app.sees("second")
        await app.press("s")
        await app.type("third")
        await app.sees("third  ")
        await app.press("x", "enter")  # the safe answer is the default
        assert store.find("third")
        await app.press("x", "y")
        await app.until(lambda: not store.find("third") and len(app.pane("agents").entries) == 9)
        await app.press("c")
        await app.sees("running")
        assert app.pane("train").snapshot.counters.games >= young.checkpoint.counters.games
    assert [profile.name for profile in store.list_profiles().profiles] == ["second"]
