//! Reads the states and move records that players sign. Each has exactly one encoding.

use crate::bytes::{Bytes, Reader, Writer};
use crate::terms::{Amounts, AmountsTrait};

/// The `turn` of a finished game; 0 and 1 are the seats.
pub const OVER: u8 = 2;

/// The part of a game that never changes.
#[derive(Copy, Drop)]
pub struct GameSetup {
    pub encoded: Bytes,
    pub number: u32,
    pub program: u256,
    pub stakes: Amounts,
    pub move_timeout: u32,
    pub terms: Bytes,
}

#[derive(Copy, Drop, PartialEq)]
pub struct Position {
    pub moves: u32,
    pub turn: u8,
    /// Seat a's part of the pot: at the end, or if the player to move times out.
    pub share_a: u64,
    pub state: Bytes,
}

#[derive(Copy, Drop)]
pub struct GameState {
    pub setup: GameSetup,
    pub position: Position,
}

#[derive(Copy, Drop)]
pub struct MoveRecord {
    pub encoded: Bytes,
    pub before: GameState,
    pub move: Bytes,
    pub after: Position,
}

#[derive(Copy, Drop)]
pub struct ChannelState {
    pub encoded: Bytes,
    pub sequence: u64,
    pub balances: Amounts,
    pub games: Span<GameState>,
}

#[generate_trait]
pub impl GameSetupImpl of GameSetupTrait {
    fn pot(self: @GameSetup) -> u64 {
        self.stakes.total()
    }

    fn shares(self: @GameSetup, share_a: u64) -> Amounts {
        Amounts { a: share_a, b: self.pot() - share_a }
    }
}

pub fn encode_position(position: Position) -> Bytes {
    let mut out = array![];
    out.put_number(position.moves.into(), 4);
    out.append(position.turn);
    out.put_number(position.share_a.into(), 8);
    out.put_size(position.state.len());
    out.put(position.state);
    out.span()
}

pub fn read_state(encoded: Bytes) -> ChannelState {
    let mut rest = encoded;
    let sequence = rest.take_number(8);
    let balances = take_amounts(ref rest);
    let mut games = array![];
    while !rest.is_empty() {
        games.append(take_game(ref rest));
    }
    ChannelState { encoded, sequence, balances, games: games.span() }
}

pub fn read_game(mut encoded: Bytes) -> GameState {
    let game = take_game(ref encoded);
    assert(encoded.is_empty(), 'extra bytes');
    game
}

pub fn read_record(encoded: Bytes) -> MoveRecord {
    let mut rest = encoded;
    let before = take_game(ref rest);
    let move = rest.take_sized();
    let after = take_position(ref rest);
    assert(rest.is_empty(), 'extra bytes');
    MoveRecord { encoded, before, move, after }
}

fn take_game(ref rest: Bytes) -> GameState {
    let setup = take_setup(ref rest);
    GameState { setup, position: take_position(ref rest) }
}

fn take_setup(ref rest: Bytes) -> GameSetup {
    let start = rest;
    let number = rest.take_number(4);
    let program = rest.take_u256();
    let stakes = take_amounts(ref rest);
    let move_timeout = rest.take_number(4);
    let terms = rest.take_sized();
    let encoded = start.slice(0, start.len() - rest.len());
    GameSetup { encoded, number, program, stakes, move_timeout, terms }
}

fn take_position(ref rest: Bytes) -> Position {
    let moves = rest.take_number(4);
    let turn = rest.take_number(1);
    let share_a = rest.take_number(8);
    Position { moves, turn, share_a, state: rest.take_sized() }
}

fn take_amounts(ref rest: Bytes) -> Amounts {
    let a = rest.take_number(8);
    Amounts { a, b: rest.take_number(8) }
}
