/// One game at one position, and the bytes that players sign for it.
module channelkit::game;

use channelkit::bytes::{Self, Reader};

public struct Setup has copy, drop, store {
    number: u32,
    program: vector<u8>,
    stake_a: u64,
    stake_b: u64,
    move_timeout: u32,
    terms: vector<u8>,
}

public struct Position has copy, drop, store {
    moves: u32,
    turn: u8,
    /// Seat a's part of the pot: at the end, or if the player to move times out.
    share_a: u64,
    state: vector<u8>,
}

const OVER: u8 = 2;

public(package) fun take_setup(reader: &mut Reader): Setup {
    Setup {
        number: reader.take_u32(),
        program: reader.take(32),
        stake_a: reader.take_u64(),
        stake_b: reader.take_u64(),
        move_timeout: reader.take_u32(),
        terms: reader.take_sized(),
    }
}

public(package) fun take_position(reader: &mut Reader): Position {
    position(reader.take_u32(), reader.take_u8(), reader.take_u64(), reader.take_sized())
}

public(package) fun position(moves: u32, turn: u8, share_a: u64, state: vector<u8>): Position {
    Position { moves, turn, share_a, state }
}

/// A game and a move in it: what a mover signs, and the start of a move record.
public(package) fun put_move(
    out: &mut vector<u8>,
    setup: &Setup,
    before: &Position,
    played: &vector<u8>,
) {
    bytes::put_number(out, setup.number as u128, 4);
    bytes::put(out, &setup.program);
    bytes::put_number(out, setup.stake_a as u128, 8);
    bytes::put_number(out, setup.stake_b as u128, 8);
    bytes::put_number(out, setup.move_timeout as u128, 4);
    bytes::put_sized(out, &setup.terms);
    put_position(out, before);
    bytes::put_sized(out, played);
}

public(package) fun put_position(out: &mut vector<u8>, position: &Position) {
    bytes::put_number(out, position.moves as u128, 4);
    out.push_back(position.turn);
    bytes::put_number(out, position.share_a as u128, 8);
    bytes::put_sized(out, &position.state);
}

public(package) fun end(position: &mut Position, share_a: u64) {
    position.turn = OVER;
    position.share_a = share_a;
}

public fun number(setup: &Setup): u32 { setup.number }

public fun program(setup: &Setup): &vector<u8> { &setup.program }

public fun stakes(setup: &Setup): (u64, u64) { (setup.stake_a, setup.stake_b) }

public fun pot(setup: &Setup): u64 { setup.stake_a + setup.stake_b }

public fun move_timeout(setup: &Setup): u64 { setup.move_timeout as u64 }

public fun terms(setup: &Setup): &vector<u8> { &setup.terms }

public fun moves(position: &Position): u32 { position.moves }

public fun turn(position: &Position): u8 { position.turn }

public fun is_over(position: &Position): bool { position.turn == OVER }

public fun share_a(position: &Position): u64 { position.share_a }

public fun state(position: &Position): &vector<u8> { &position.state }
