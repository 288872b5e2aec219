from tests.simulation.schedules import run, survey

MUST_HAPPEN = {
    *("loss", "repeat", "reordering", "partition", "crash", "reorganisation", "outbid"),
    *(
        "match",
        "attack: false Sync",
        "resignation",
        "violation",
        "attack: stale state",
        "attack: false move",
        "attack: rewind",
    ),
    *("attack: silence", "attack: withholding", "attack: stalling", "attack: rubbish"),
    *("Refund", "Close", "Open", "Answer", "Resume", "Finalize", "Move", "Slash", "Defend"),
    *("hostile Answer", "hostile Resume", "hostile Move", "hostile Slash", "hostile Timeout"),
    *("calm, ended cooperative", "stormy, ended onchain", "hostile, ended timeout"),
}


def test_hundreds_of_schedules_keep_every_promise():
    seen, failures = survey(range(800))
    assert not failures
    assert not MUST_HAPPEN - set(seen)


def test_battleship_keeps_every_promise():
    seen, failures = survey(range(8), "battleship")
    assert not failures
    assert seen["hostile, ended slash"]


def test_a_seed_decides_everything():
    for seed in range(25):
        first, second = [], []
        assert run(seed, first.append) == run(seed, second.append)
        assert first == second
