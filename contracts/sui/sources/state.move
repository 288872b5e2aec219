/// A channel state: the players' balances and their live games.
module channelkit::state;

use channelkit::bytes;
use channelkit::game::{Self, Position, Setup};
use channelkit::terms::Terms;

/// the state does not add up
const EWrongTotal: u64 = 1;
/// too many games
const ETooManyGames: u64 = 2;
/// the state is too large
const ETooLarge: u64 = 3;
/// a game appears twice
const ERepeatedGame: u64 = 4;
/// a game is malformed
const EMalformedGame: u64 = 5;

const MAX_GAMES: u64 = 32;
const MAX_STATE_BYTES: u64 = 16_000;

public struct State has drop {
    balance_a: u64,
    balance_b: u64,
    setups: vector<Setup>,
    positions: vector<Position>,
}

public(package) fun first(terms: &Terms): vector<u8> {
    let mut encoded = vector[];
    bytes::put_number(&mut encoded, 0, 8);
    bytes::put_number(&mut encoded, terms.deposit(0) as u128, 8);
    bytes::put_number(&mut encoded, terms.deposit(1) as u128, 8);
    encoded
}

public(package) fun sequence(encoded: &vector<u8>): u64 {
    bytes::number(encoded, 0, 8) as u64
}

/// Aborts for a state that could not be paid out exactly, whoever signed it.
public(package) fun check_state(terms: &Terms, encoded: vector<u8>): State {
    assert!(encoded.length() <= MAX_STATE_BYTES, ETooLarge);
    let mut reader = bytes::reader(encoded);
    let _sequence = reader.take_u64();
    let (balance_a, balance_b) = (reader.take_u64(), reader.take_u64());
    let mut total = (balance_a as u128) + (balance_b as u128);
    let (mut numbers, mut setups, mut positions) = (vector[], vector[], vector[]);
    while (!reader.is_done()) {
        assert!(numbers.length() < MAX_GAMES, ETooManyGames);
        let (setup, position) = (game::take_setup(&mut reader), game::take_position(&mut reader));
        assert!(!numbers.contains(&setup.number()), ERepeatedGame);
        assert!(position.turn() < 2 && position.share_a() <= setup.pot(), EMalformedGame);
        total = total + (setup.pot() as u128);
        numbers.push_back(setup.number());
        setups.push_back(setup);
        positions.push_back(position);
    };
    assert!(total == terms.total(), EWrongTotal);
    State { balance_a, balance_b, setups, positions }
}

public(package) fun balances(state: &State): (u64, u64) { (state.balance_a, state.balance_b) }

public(package) fun games(state: &State): u64 { state.setups.length() }

public(package) fun game(state: &State, index: u64): (Setup, Position) {
    (state.setups[index], state.positions[index])
}
