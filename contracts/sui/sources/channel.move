/// A funded channel: closing it, and the two steps of a dispute.
module channelkit::channel;

use channelkit::bytes;
use channelkit::events;
use channelkit::referee;
use channelkit::state::{Self, check_state};
use channelkit::terms::{Self, Terms};
use channelkit::time::now;
use std::hash::sha2_256;
use sui::balance::Balance;
use sui::clock::Clock;

/// the channel is not live
const ENotLive: u64 = 1;
/// there is no dispute
const ENoDispute: u64 = 2;
/// wrong epoch
const EWrongEpoch: u64 = 3;
/// the balances do not add up
const EWrongTotal: u64 = 4;
/// not the epoch's first state
const ENotFirstState: u64 = 5;
/// the opener cannot answer
const EOpenerAnswers: u64 = 6;
/// the answer is not a later state
const ENotLater: u64 = 7;
/// the dispute can still be answered
const ETooEarly: u64 = 8;

const LIVE: u8 = 0;
const DISPUTED: u8 = 1;
const SETTLED: u8 = 2;
const CLOSED: u8 = 3;

const KIND_CLOSE: u8 = 2;
const KIND_RESUME: u8 = 3;
const KIND_OPEN: u8 = 4;
const KIND_ANSWER: u8 = 5;

public struct Channel<phantom T> has key {
    id: UID,
    terms: Terms,
    funds: Balance<T>,
    phase: u8,
    epoch: u32,
    /// The epoch's first state while live; then the opened state; then the one that stands.
    state: vector<u8>,
    opener: Option<u8>,
    /// While disputed: when `finalize` becomes possible.
    deadline: u64,
    /// Once settled: the referee of each game, which holds that game's pot.
    games: vector<ID>,
    /// Paid from this object, so without the games' pots.
    paid_a: u64,
    paid_b: u64,
    transactions: u64,
}

public(package) fun start<T>(terms: Terms, funds: Balance<T>, ctx: &mut TxContext): ID {
    let channel = Channel {
        id: object::new(ctx),
        terms,
        funds,
        phase: LIVE,
        epoch: 0,
        state: state::first(&terms),
        opener: option::none(),
        deadline: 0,
        games: vector[],
        paid_a: 0,
        paid_b: 0,
        transactions: 0,
    };
    let id = object::id(&channel);
    transfer::share_object(channel);
    id
}

public fun close<T>(
    channel: &mut Channel<T>,
    epoch: u32,
    link: vector<u8>,
    balance_a: u64,
    balance_b: u64,
    signature_a: vector<u8>,
    signature_b: vector<u8>,
    ctx: &mut TxContext,
) {
    assert!(channel.phase == LIVE, ENotLive);
    terms::check_hash(&link);
    let mut body = link;
    bytes::put_number(&mut body, balance_a as u128, 8);
    bytes::put_number(&mut body, balance_b as u128, 8);
    channel.check_signed(0, KIND_CLOSE, epoch, &body, &signature_a);
    channel.check_signed(1, KIND_CLOSE, epoch, &body, &signature_b);
    assert!((balance_a as u128) + (balance_b as u128) == channel.terms.total(), EWrongTotal);
    channel.phase = CLOSED;
    channel.pay(balance_a, balance_b, ctx);
    channel.record(b"close");
}

/// Opens a dispute with a state that the opponent signed.
public fun open_dispute<T>(
    channel: &mut Channel<T>,
    seat: u8,
    epoch: u32,
    state: vector<u8>,
    link: vector<u8>,
    record_hashes: vector<u8>,
    their_signature: vector<u8>,
    signature: vector<u8>,
    clock: &Clock,
) {
    assert!(channel.phase == LIVE, ENotLive);
    let body = channel.check_seal(1 - seat, epoch, state, link, &record_hashes, &their_signature);
    channel.check_signed(seat, KIND_OPEN, epoch, &body, &signature);
    check_state(&channel.terms, state);
    channel.state = state;
    channel.dispute(seat, clock);
}

/// Opens a dispute with the epoch's first state, which needs no signature of the opponent's.
public fun open_first<T>(
    channel: &mut Channel<T>,
    seat: u8,
    epoch: u32,
    state_hash: vector<u8>,
    signature: vector<u8>,
    clock: &Clock,
) {
    assert!(channel.phase == LIVE, ENotLive);
    channel.check_signed(seat, KIND_OPEN, epoch, &state_hash, &signature);
    assert!(state_hash == sha2_256(channel.state), ENotFirstState);
    channel.dispute(seat, clock);
}

/// Only the other player answers, so nobody can improve on their own stale state.
public fun answer<T>(
    channel: &mut Channel<T>,
    seat: u8,
    epoch: u32,
    state: vector<u8>,
    link: vector<u8>,
    record_hashes: vector<u8>,
    their_signature: vector<u8>,
    signature: vector<u8>,
    clock: &Clock,
    ctx: &mut TxContext,
) {
    assert!(channel.phase == DISPUTED, ENoDispute);
    assert!(channel.opener != option::some(seat), EOpenerAnswers);
    assert!(state::sequence(&state) > state::sequence(&channel.state), ENotLater);
    let body = channel.check_seal(1 - seat, epoch, state, link, &record_hashes, &their_signature);
    channel.check_signed(seat, KIND_ANSWER, epoch, &body, &signature);
    channel.state = state;
    channel.settle(clock, ctx);
    channel.record(b"answer");
}

/// Calls off a dispute, and makes `state` the first of the next epoch.
public fun resume<T>(
    channel: &mut Channel<T>,
    epoch: u32,
    state: vector<u8>,
    signature_a: vector<u8>,
    signature_b: vector<u8>,
) {
    assert!(channel.phase == DISPUTED, ENoDispute);
    let state_hash = sha2_256(state);
    channel.check_signed(0, KIND_RESUME, epoch, &state_hash, &signature_a);
    channel.check_signed(1, KIND_RESUME, epoch, &state_hash, &signature_b);
    check_state(&channel.terms, state);
    channel.phase = LIVE;
    channel.epoch = epoch + 1;
    channel.state = state;
    channel.opener = option::none();
    channel.deadline = 0;
    channel.record(b"resume");
}

public fun finalize<T>(channel: &mut Channel<T>, clock: &Clock, ctx: &mut TxContext) {
    assert!(channel.phase == DISPUTED, ENoDispute);
    assert!(now(clock) >= channel.deadline, ETooEarly);
    channel.settle(clock, ctx);
    channel.record(b"finalize");
}

fun check_signed<T>(
    channel: &Channel<T>,
    seat: u8,
    kind: u8,
    epoch: u32,
    body: &vector<u8>,
    signature: &vector<u8>,
) {
    assert!(epoch == channel.epoch, EWrongEpoch);
    let mut message = channel.terms.tag(kind, epoch);
    bytes::put(&mut message, body);
    channel.terms.check_signature(seat, &message, signature);
}

fun check_seal<T>(
    channel: &Channel<T>,
    signer: u8,
    epoch: u32,
    state: vector<u8>,
    link: vector<u8>,
    record_hashes: &vector<u8>,
    signature: &vector<u8>,
): vector<u8> {
    assert!(epoch == channel.epoch, EWrongEpoch);
    channel.terms.check_seal(epoch, signer, link, &sha2_256(state), record_hashes, signature)
}

fun dispute<T>(channel: &mut Channel<T>, opener: u8, clock: &Clock) {
    channel.phase = DISPUTED;
    channel.opener = option::some(opener);
    channel.deadline = now(clock) + channel.terms.dispute_timeout();
    channel.record(b"open");
}

/// Each game gets an object of its own, so that no game can make another too large to play.
fun settle<T>(channel: &mut Channel<T>, clock: &Clock, ctx: &mut TxContext) {
    let state = check_state(&channel.terms, channel.state);
    while (channel.games.length() < state.games()) {
        let (setup, position) = state.game(channel.games.length());
        let pot = channel.funds.split(setup.pot());
        let id = referee::start(channel.terms, channel.epoch, setup, position, pot, clock, ctx);
        channel.games.push_back(id);
    };
    let (balance_a, balance_b) = state.balances();
    channel.phase = SETTLED;
    channel.deadline = 0;
    channel.pay(balance_a, balance_b, ctx);
}

fun pay<T>(channel: &mut Channel<T>, amount_a: u64, amount_b: u64, ctx: &mut TxContext) {
    channel.terms.pay(&mut channel.funds, 0, amount_a, ctx);
    channel.terms.pay(&mut channel.funds, 1, amount_b, ctx);
    channel.paid_a = amount_a;
    channel.paid_b = amount_b;
}

fun record<T>(channel: &mut Channel<T>, action: vector<u8>) {
    channel.transactions = channel.transactions + 1;
    events::acted(channel.terms.id(), action, object::id(channel));
}
