import codecs

import pytest
from msgspec.structs import replace

from channelkit import BadTranscript, Replay
from channelkit.play.transcript import Passed, decode_line, encode_line
from tests.cli.running import STILL, refusal, result, run


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    path = tmp_path_factory.mktemp("replay") / "match.jsonl"
    played = result("play", "duel", *STILL, "--term", "health=2", "--record", path)
    return path, played


def test_a_recorded_match_verifies(recorded):
    path, played = recorded
    assert result("replay", path) == {**played, "verified": True}
    assert "Verified. Payouts [200, 0]" in run("replay", path).stdout


@pytest.mark.parametrize("flags", [["--on-chain"], ["--cheat", "ghost"], ["--cheat", "bad-move"]])
def test_a_disputed_match_verifies(tmp_path, flags):
    path = tmp_path / "match.jsonl"
    played = result("play", "duel", *STILL, "--preset", "quick", "--record", path, *flags)
    assert result("replay", path) == {**played, "verified": True}


def test_it_verifies_as_an_editor_saves_it(recorded):
    saved = codecs.BOM_UTF8 + recorded[0].read_bytes().replace(b"\n", b" \r\n\r\n")
    assert Replay(saved).settlement.payouts == (200, 0)


def test_no_line_can_be_dropped(recorded):
    lines = recorded[0].read_bytes().splitlines(keepends=True)
    for index in range(len(lines)):
        for damaged in (lines[:index] + lines[index + 1 :], lines[:index]):
            with pytest.raises(BadTranscript):
                Replay(b"".join(damaged))


def test_no_byte_can_be_changed(recorded):
    data = recorded[0].read_bytes().rstrip()
    for index in range(len(data)):
        with pytest.raises(BadTranscript):
            Replay(data[:index] + bytes([data[index] ^ 1]) + data[index + 1 :])


def _flips(data):
    return [data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :] for at in range(len(data))]


def test_a_changed_move_fails_at_its_own_line_not_only_at_the_recorders_signature(recorded):
    lines = recorded[0].read_bytes().splitlines()
    index = len(lines) - 4
    message = decode_line(lines[index]).message
    (move,) = message.actions
    forged = [replace(message, signature=each) for each in _flips(message.signature)]
    forged += [replace(message, actions=(replace(move, move=each),)) for each in _flips(move.move)]
    for each in forged:
        with pytest.raises(BadTranscript, match=f"line {index + 1}: bad signature"):
            Replay(b"\n".join([*lines[:index], encode_line(Passed(each)), *lines[index + 1 :]]))


def test_other_files_are_refused(tmp_path):
    assert "cannot read" in refusal("replay", tmp_path / "missing")
    (tmp_path / "deep").write_bytes((b"[" * 100_000 + b"\n") * 3)
    assert "line 1" in refusal("replay", tmp_path / "deep")
