"""What a player proves: that the board is legal, and that each answer is true.

A board is a mask with bit `10 * y + x` set for each tile under a ship. It is committed together
with a context, which the rules derive from the channel, the game and the player, so a copied
commitment or proof is useless.
"""

from channelkit.zk import (
    Builder,
    Circuit,
    Signal,
    assert_bit,
    from_bits,
    one_hot,
    poseidon,
    select,
    to_bits,
)
from channelkit_games.battleship.fleet import FLEET_TILES, LENGTHS, SIZE, TILES

CONTEXT_BYTES = 19
"""With the mask, that is 252 bits: the two share a field element without wrapping."""


def commitment_to(mask: int, context: int, salt: int) -> int:
    return poseidon(mask + (context << TILES), salt)


@Circuit
def board(c: Builder) -> None:
    """The commitment hides five ships that lie inside the board and do not overlap."""
    commitment, context = c.public("commitment"), c.public("context")
    tiles = _committed_tiles(c, commitment, context)
    xs, ys, zs = (c.private_list(name, len(LENGTHS)) for name in ("xs", "ys", "zs"))
    ships = [_ship_mask(c, *ship) for ship in zip(xs, ys, zs, LENGTHS, strict=True)]
    # Where masks overlap their sum carries, and is left with fewer bits set.
    c.equal(sum(ships), from_bits(tiles), "the ships are not on the committed tiles")
    c.equal(c.combine(tiles, [1] * TILES), FLEET_TILES, "ships overlap")


@Circuit
def shot(c: Builder) -> None:
    """`hit` is tile (x, y) of the committed board."""
    commitment, context = c.public("commitment"), c.public("context")
    x, y, hit = c.public("x"), c.public("y"), c.public("hit")
    tiles = _committed_tiles(c, commitment, context)
    rows = [from_bits(tiles[start : start + SIZE]) for start in range(0, TILES, SIZE)]
    row = to_bits(select(y, rows, "the shot is off the board"), SIZE)
    c.equal(select(x, row, "the shot is off the board"), hit, "the answer is false")


def _committed_tiles(c: Builder, commitment: Signal, context: Signal) -> list[Signal]:
    tiles, salt = c.private_list("tiles", TILES), c.private("salt")
    for tile in tiles:
        # In this form the 83 empty tiles cost the prover nothing.
        c.constrain(tile, tile, tile, "a tile is neither 0 nor 1")
    digest = poseidon(from_bits(tiles) + context * (1 << TILES), salt)
    c.equal(digest, commitment, "the board is not the committed one")
    return tiles


def _ship_mask(c: Builder, x: Signal, y: Signal, vertical: Signal, length: int) -> Signal:
    off_board = "a ship is off the board"
    column, row = one_hot(x, SIZE, off_board), one_hot(y, SIZE, off_board)
    assert_bit(vertical, "a ship is neither horizontal nor vertical")
    too_far = SIZE - length + 1
    c.constrain(1 - vertical, sum(column[too_far:]), 0, off_board)
    c.constrain(vertical, sum(row[too_far:]), 0, off_board)
    bow = from_bits(column) * c.combine(row, [1 << SIZE * step for step in range(SIZE)])
    across, down = (sum(1 << stride * step for step in range(length)) for stride in (1, SIZE))
    return bow * (across + vertical * (down - across))
