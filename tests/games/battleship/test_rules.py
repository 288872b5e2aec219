import pytest

from channelkit import zk
from channelkit.compiler import compile_game
from channelkit.errors import IllegalMove
from channelkit.rules import Player, replace
from channelkit_games.battleship import Battleship, BattleshipSeat, Concede, Ship, Tile
from channelkit_games.battleship.bots import Hunter
from channelkit_games.battleship.placement import tiles_in
from channelkit_games.battleship.rules import FirstShot, Open, Stage
from channelkit_games.battleship.seat import mask_of
from tests.hidden.table import Table

A, B = Player
FLEET = tuple(Ship(0, 2 * row, 0) for row in range(5))
SHIPS, WATER = tiles_in(mask_of(FLEET)), tiles_in(~mask_of(FLEET))


class Sea(Table):
    """A table whose Seats hear of each move, with or without the referee's proof checks."""

    def __init__(self, kind=Battleship, *, checked=True, **options):
        super().__init__(kind, **options)
        if not checked:
            self.rules = compile_game(kind, frozenset({"groth16"}))
            self.game.checks_proofs = False

    def apply(self, move):
        before, mover = self.state, Player(self.turn)
        super().apply(move)
        for seat in self.seats:
            seat.observe(before, move, mover)

    def draft(self, choice):
        return self.mover.move(self.state, choice)


def firing(**options):
    """B must answer a hit on A1."""
    return Sea(**options).choose(FLEET, FLEET, Tile(0, 0))


def refused(sea, move, message):
    with pytest.raises(IllegalMove, match=message):
        sea.run(move)


@pytest.mark.parametrize("winner", Player)
def test_seventeen_hits_and_an_opening_win(winner):
    by_a, by_b = (SHIPS, WATER) if winner == A else (WATER, SHIPS)
    shots = [shot for pair in zip(by_a, by_b, strict=False) for shot in pair]
    sea = Sea().choose(FLEET, FLEET, *shots[: 33 + winner])
    assert (sea.over, sea.share_a, sea.game.move_number) == (True, 200 * winner.other, 37 + winner)
    assert sea.state.sides[winner.other].damage == 17
    assert sea.view(winner).theirs.hits == tuple(SHIPS)


def test_the_longest_game_fits_the_move_limit():
    """A lies to the end and needs all 100 shots, and must still face the opening."""
    sea = Sea(checked=False).choose(FLEET, FLEET, WATER[0])
    by_a, by_b = [*WATER[1:], *SHIPS], [*WATER, *SHIPS]
    template = sea.draft(WATER[0])
    for shot_b, shot_a in zip(by_b, by_a, strict=False):
        sea.turn, sea.share_a, sea.state = sea.run(
            replace(template, hit=sea.mover.is_hit(sea.state), shot=shot_b)
        )
        sea.turn, sea.share_a, sea.state = sea.run(replace(template, hit=False, shot=shot_a))
        sea.game.move_number += 2
    sea.apply(sea.mover.forced(sea.state))
    assert sea.game.move_number < Battleship.max_moves
    refused(sea, sea.mover.forced(sea.state), "contradicts an answer")


def test_each_player_sees_their_own_fleet_and_both_sets_of_shots():
    sea = firing()
    mine, theirs = sea.view(B), sea.view(A)
    assert (mine.fleet, mine.incoming, mine.mine.hits) == (FLEET, Tile(0, 0), (Tile(0, 0),))
    assert (theirs.outgoing, theirs.incoming, theirs.theirs.hits) == (Tile(0, 0), None, ())
    view = sea.choose(Tile(9, 9)).view(A)
    assert (view.theirs.hits, view.mine.misses) == ((Tile(0, 0),), (Tile(9, 9),))


def test_no_tile_is_shot_twice():
    sea = firing().choose(Tile(5, 5))
    assert Tile(0, 0) not in sea.mover.choices(sea.state)
    with pytest.raises(IllegalMove, match="already shot A1"):
        sea.draft(Tile(0, 0))
    refused(sea, replace(sea.draft(Tile(1, 0)), shot=Tile(0, 0)), "already been shot")


def test_each_move_has_its_stage():
    sea = Sea()
    place = sea.draft(FLEET)
    sea.apply(place)
    opening = Open(sea.seats[A].fleets.open(sea.state.sides[A].sealed))
    answer = firing().draft(Tile(1, 1))
    moves = {Stage.PLACING: place, Stage.FIRST_SHOT: FirstShot(Tile(0, 0))}
    moves |= {Stage.FIRING: answer, Stage.OPENING: opening}
    for choice in (FLEET, Tile(0, 0), Concede(), Concede()):
        for stage, move in moves.items():
            if stage != sea.state.stage:
                refused(sea, move, "already placed|not the time|no shot|only the winner")
        sea.apply(sea.draft(choice))
    assert (sea.over, sea.share_a) == (True, 0)


def test_conceding_leads_to_the_opening():
    sea = firing()
    sea.apply(sea.mover.concede(sea.state))
    assert (sea.turn, sea.state.stage, sea.share_a) == (A, Stage.OPENING, 0)
    assert (sea.settle().over, sea.share_a) == (True, 200)


@pytest.mark.parametrize("cheat", Player)
def test_an_illegal_board_collects_nothing_from_a_player_who_concedes_at_its_warning(cheat):
    sea = Sea(checked=False)
    stacker = BattleshipSeat.cheats["illegal-board"]
    sea.seats[cheat] = stacker(sea.rules, sea.game, cheat, {}, sea.seats[cheat].entropy)
    sea.choose(*[FLEET] * (1 + cheat))
    assert sea.mover.warnings
    with pytest.raises(IllegalMove, match="ships overlap"):
        sea.choose(Concede())
    assert (sea.turn, sea.share_a) == (cheat, 200 * cheat)


@pytest.mark.parametrize("placed", range(3))
def test_conceding_before_any_shot_ends_the_game(placed):
    sea = Sea().choose(*[FLEET] * placed, Concede())
    assert (sea.over, sea.share_a) == (True, 200 * (placed % 2))


def test_a_copied_board_fails_for_the_other_player_channel_or_game():
    sea = Sea()
    place = sea.draft(FLEET)
    refused(Sea(channel=b"d"), place, "proof is false")
    rematch = Sea()
    rematch.game.number = 1
    refused(rematch, place, "proof is false")
    sea.apply(place)
    refused(sea, place, "proof is false")


def test_a_proof_from_another_shot_or_game_fails():
    sea = firing()
    first = sea.draft(Tile(5, 5))
    refused(firing(channel=b"d"), first, "proof is false")
    sea.choose(Tile(5, 5), Tile(1, 0))
    refused(sea, replace(first, shot=Tile(6, 6)), "proof is false")


def test_a_commitment_above_the_modulus_fails():
    sea = Sea()
    place = sea.draft(FLEET)
    alias = (int.from_bytes(place.commitment, "little") + zk.MODULUS).to_bytes(32, "little")
    refused(sea, replace(place, commitment=alias), "proof is false")


def test_one_board_twice_gives_different_commitments():
    sea = Sea()
    first, second = sea.draft(FLEET), sea.draft(FLEET)
    assert first.commitment != second.commitment
    assert first.digest != second.digest


def test_secrets_survive_a_restart_and_only_the_winners_fleet_is_sent():
    sea = firing()
    sea.restart()
    sea.choose(Tile(5, 5), Tile(1, 0))
    sent = b"".join(sea.sent)
    secrets = [secret[:16] for seat in sea.seats for secret in seat.secrets.values()]
    assert len(secrets) == 4
    assert not any(secret in sent or secret[::-1] in sent for secret in secrets)
    sea.restart()
    sent = b"".join(sea.choose(Concede()).sent)
    assert sum(secret in sent for secret in secrets) == 1


@pytest.mark.parametrize(
    ("cheat", "checked", "reason"),
    [
        ("false-miss", True, "proof is false"),
        ("moved-ship", True, "proof is false"),
        ("illegal-board", True, "proof is false"),
        ("forged-proof", True, "contradicts an answer"),
        ("false-miss", False, "contradicts an answer"),
        ("moved-ship", False, "does not match its commitment"),
        ("illegal-board", False, "ships overlap"),
        ("forged-proof", False, "contradicts an answer"),
    ],
)
def test_no_cheat_collects_even_if_the_victim_concedes(cheat, checked, reason):
    kind = BattleshipSeat.cheats[cheat].game_to_play(Battleship)
    sea = Sea(kind, checked=checked)
    sea.seats[B] = BattleshipSeat.cheats[cheat](sea.rules, sea.game, B, {}, sea.seats[B].entropy)
    with pytest.raises(IllegalMove, match=reason):
        sea.choose(FLEET, FLEET, Tile(0, 0), Tile(9, 9), Concede())
    assert (sea.turn, sea.share_a) == (B, 200)
    assert bool(sea.seats[A].warnings) == (not checked and cheat != "forged-proof")


def test_honest_play_raises_no_warning_where_seats_check_the_proofs():
    sea = firing(checked=False).choose(Tile(5, 5), Tile(9, 9), Concede())
    assert (sea.over, [seat.warnings for seat in sea.seats]) == (True, [[], []])
    assert "groth16" not in sea.rules.program.builtins


def test_the_test_keys_make_another_game():
    kind = BattleshipSeat.cheats["forged-proof"].game_to_play(Battleship)
    assert "insecure" in kind.name
    assert compile_game(kind).program.id != compile_game(Battleship).program.id
    sea = firing()
    forger = BattleshipSeat.cheats["forged-proof"](sea.rules, sea.game, B, {}, None)
    refused(sea, forger.answer(sea.state, Tile(1, 1)), "proof is false")


def test_two_hunters_finish_a_game():
    sea = Sea().play(Hunter, Hunter)
    assert sorted(side.damage for side in sea.state.sides)[1] == 17
