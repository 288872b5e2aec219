/// The referee of one game, which holds its pot.
module channelkit::referee;

use channelkit::bytes;
use channelkit::events;
use channelkit::game::{Self, Position, Setup};
use channelkit::interpreter::interpret;
use channelkit::program::Program;
use channelkit::proofs::Prepared;
use channelkit::terms::Terms;
use channelkit::time::now;
use std::hash::sha2_256;
use sui::balance::Balance;
use sui::clock::Clock;

/// the game is over
const EGameOver: u64 = 1;
/// an accusation is pending
const EAccusationPending: u64 = 2;
/// the game is not at that position
const EAnotherPosition: u64 = 3;
/// it is the other player's move
const ENotTheMover: u64 = 4;
/// there is still time
const ETooEarly: u64 = 5;
/// not the opponent's move
const ENotTheirMove: u64 = 6;
/// the pass has no such move
const ENoSuchMove: u64 = 7;
/// no such accusation
const ENoSuchAccusation: u64 = 8;
/// a different result
const EDifferentResult: u64 = 9;
/// another game's program
const EAnotherProgram: u64 = 10;
/// the move is too large
const EMoveTooLarge: u64 = 11;
/// a bad result
const EBadResult: u64 = 12;
/// wrong epoch
const EWrongEpoch: u64 = 13;

const UNDECIDED: u8 = 0;
const PLAYED: u8 = 1;
const TIMEOUT: u8 = 2;
const SLASH: u8 = 3;

const KIND_MOVE: u8 = 6;
const KIND_SLASH: u8 = 7;

const RECENT_MOVES: u64 = 32;
const MAX_MOVE_BYTES: u64 = 4096;
const HASH_BYTES: u64 = 32;

public struct Accusation has drop, store {
    record_hash: vector<u8>,
    before: Position,
    played: vector<u8>,
    after: Position,
}

public struct Referee<phantom T> has key {
    id: UID,
    terms: Terms,
    pot: Balance<T>,
    epoch: u32,
    setup: Setup,
    position: Position,
    deadline: u64,
    recent_moves: vector<vector<u8>>,
    accusation: Option<Accusation>,
    verdict: u8,
    transactions: u64,
}

public(package) fun start<T>(
    terms: Terms,
    epoch: u32,
    setup: Setup,
    position: Position,
    pot: Balance<T>,
    clock: &Clock,
    ctx: &mut TxContext,
): ID {
    let deadline = now(clock) + setup.move_timeout();
    let referee = Referee {
        id: object::new(ctx),
        terms,
        pot,
        epoch,
        setup,
        position,
        deadline,
        recent_moves: vector[],
        accusation: option::none(),
        verdict: UNDECIDED,
        transactions: 0,
    };
    let id = object::id(&referee);
    transfer::share_object(referee);
    id
}

/// The `move` action, whose name is a keyword here. A late move counts until someone claims the
/// timeout. The signature covers the whole position, which need not be sent again.
public fun play<T>(
    referee: &mut Referee<T>,
    program: &Program,
    keys: vector<Prepared>,
    seat: u8,
    epoch: u32,
    moves: u32,
    played: vector<u8>,
    signature: vector<u8>,
    clock: &Clock,
    ctx: &mut TxContext,
) {
    referee.record(b"move");
    assert!(referee.accusation.is_none(), EAccusationPending);
    assert!(moves == referee.position.moves(), EAnotherPosition);
    assert!(seat == referee.position.turn(), ENotTheMover);
    let mut message = referee.tag(KIND_MOVE, epoch);
    game::put_move(&mut message, &referee.setup, &referee.position, &played);
    referee.terms.check_signature(seat, &message, &signature);
    let channel = referee.terms.id();
    referee.position = run(program, &keys, channel, &referee.setup, &referee.position, played);
    referee.restart_clock(clock);
    if (referee.recent_moves.length() == RECENT_MOVES) {
        referee.recent_moves.remove(0);
    };
    referee.recent_moves.push_back(played);
    if (referee.position.is_over()) {
        let share_a = referee.position.share_a();
        referee.decide(PLAYED, share_a, ctx);
    }
}

public fun timeout<T>(referee: &mut Referee<T>, clock: &Clock, ctx: &mut TxContext) {
    referee.record(b"timeout");
    assert!(now(clock) >= referee.deadline, ETooEarly);
    if (referee.accusation.is_some()) {
        let accused = referee.accusation.extract().before.turn();
        referee.forfeit(accused, ctx);
    } else {
        let share_a = referee.position.share_a();
        referee.decide(TIMEOUT, share_a, ctx);
    }
}

/// A challenge, not a proof: Move cannot catch a failure, so the accused must succeed.
/// The record is rebuilt with this game's setup, so another game's move is in no pass.
public fun slash<T>(
    referee: &mut Referee<T>,
    seat: u8,
    epoch: u32,
    before: vector<u8>,
    played: vector<u8>,
    after: vector<u8>,
    state_hash: vector<u8>,
    link: vector<u8>,
    record_hashes: vector<u8>,
    their_signature: vector<u8>,
    signature: vector<u8>,
    clock: &Clock,
) {
    referee.record(b"slash");
    assert!(referee.accusation.is_none(), EAccusationPending);
    let (before, after, accused) = (position(before), position(after), 1 - seat);
    assert!(before.turn() == accused, ENotTheirMove);
    let mut record = vector[];
    game::put_move(&mut record, &referee.setup, &before, &played);
    game::put_position(&mut record, &after);
    let record_hash = sha2_256(record);
    assert!(has_hash(&record_hashes, &record_hash), ENoSuchMove);

    let mut message = referee.tag(KIND_SLASH, epoch);
    let terms = &referee.terms;
    let body =
        terms.check_seal(epoch, accused, link, &state_hash, &record_hashes, &their_signature);
    bytes::put(&mut message, &record_hash);
    bytes::put(&mut message, &body);
    terms.check_signature(seat, &message, &signature);

    referee.accusation = option::some(Accusation { record_hash, before, played, after });
    referee.restart_clock(clock);
}

/// Runs the accused move. If it reaches the signed result, the accuser loses the pot.
public fun defend<T>(
    referee: &mut Referee<T>,
    program: &Program,
    keys: vector<Prepared>,
    record_hash: vector<u8>,
    ctx: &mut TxContext,
) {
    referee.record(b"defend");
    assert!(referee.accusation.is_some(), ENoSuchAccusation);
    let Accusation { record_hash: accused, before, played, after } = referee.accusation.extract();
    assert!(record_hash == accused, ENoSuchAccusation);
    let reached = run(program, &keys, referee.terms.id(), &referee.setup, &before, played);
    assert!(reached == after, EDifferentResult);
    referee.forfeit(1 - before.turn(), ctx);
}

/// One move, apart from any channel. It changes nothing.
public fun run(
    program: &Program,
    keys: &vector<Prepared>,
    channel: vector<u8>,
    setup: &Setup,
    before: &Position,
    played: vector<u8>,
): Position {
    assert!(program.hash() == setup.program(), EAnotherProgram);
    assert!(played.length() <= MAX_MOVE_BYTES, EMoveTooLarge);
    let (turn, share_a, state) = interpret(program, keys, channel, setup, before, played);
    // Anyone can write a program, so its result is not trusted.
    assert!(turn <= 2 && share_a <= (setup.pot() as u128), EBadResult);
    game::position(before.moves() + 1, turn as u8, share_a as u64, state)
}

fun position(encoded: vector<u8>): Position {
    let mut reader = bytes::reader(encoded);
    let position = game::take_position(&mut reader);
    reader.finish();
    position
}

fun has_hash(hashes: &vector<u8>, hash: &vector<u8>): bool {
    let mut at = 0;
    while (at + HASH_BYTES <= hashes.length()) {
        if (hashes[at] == hash[0] && &bytes::slice(hashes, at, HASH_BYTES) == hash) return true;
        at = at + HASH_BYTES;
    };
    false
}

fun tag<T>(referee: &Referee<T>, kind: u8, epoch: u32): vector<u8> {
    assert!(epoch == referee.epoch, EWrongEpoch);
    referee.terms.tag(kind, epoch)
}

fun restart_clock<T>(referee: &mut Referee<T>, clock: &Clock) {
    referee.deadline = now(clock) + referee.setup.move_timeout();
}

fun forfeit<T>(referee: &mut Referee<T>, loser: u8, ctx: &mut TxContext) {
    let share_a = if (loser == 1) referee.setup.pot() else 0;
    referee.decide(SLASH, share_a, ctx);
}

fun decide<T>(referee: &mut Referee<T>, verdict: u8, share_a: u64, ctx: &mut TxContext) {
    referee.verdict = verdict;
    referee.position.end(share_a);
    referee.terms.pay(&mut referee.pot, 0, share_a, ctx);
    referee.terms.pay(&mut referee.pot, 1, referee.setup.pot() - share_a, ctx);
}

/// Every action starts here.
fun record<T>(referee: &mut Referee<T>, action: vector<u8>) {
    assert!(referee.verdict == UNDECIDED, EGameOver);
    referee.transactions = referee.transactions + 1;
    events::acted(referee.terms.id(), action, object::id(referee));
}
