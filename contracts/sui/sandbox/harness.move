/// For the embedded VM only, and never published. Each function calls the package's function of
/// the same name, then returns what a node would report as its effects.
module channelkit::harness;

use channelkit::channel::Channel;
use channelkit::events::{Acted, Paid};
use channelkit::program::Program;
use channelkit::proofs::Prepared;
use channelkit::referee::Referee;
use channelkit::registry::{Self, Funding, Registry};
use sui::clock::Clock;
use sui::coin::Coin;
use sui::journal::{Self, Written};
use sui::package::UpgradeCap;

const FUNDING: u8 = 0;
const PROGRAM: u8 = 1;
const KEY: u8 = 2;

public struct Effects {
    written: vector<u8>,
    acted: vector<u8>,
    paid: vector<u8>,
}

public fun create(upgrade_cap: UpgradeCap, ctx: &mut TxContext): Effects {
    registry::create(upgrade_cap, ctx);
    effects()
}

public fun fund<T>(
    registry: &mut Registry,
    terms: vector<u8>,
    seat: u8,
    deposit: Coin<T>,
    clock: &Clock,
    ctx: &mut TxContext,
): Effects {
    registry.fund(terms, seat, deposit, clock, ctx);
    entered<Funding<T>>(registry, FUNDING, terms)
}

public fun refund<T>(
    registry: &mut Registry,
    terms: vector<u8>,
    clock: &Clock,
    ctx: &mut TxContext,
): Effects {
    registry.refund<T>(terms, clock, ctx);
    entered<Funding<T>>(registry, FUNDING, terms)
}

public fun register_program(
    registry: &mut Registry,
    first: vector<u8>,
    second: vector<u8>,
    third: vector<u8>,
    fourth: vector<u8>,
    ctx: &mut TxContext,
): Effects {
    registry.register_program(first, second, third, fourth, ctx);
    entered<ID>(registry, PROGRAM, registry::join(vector[first, second, third, fourth]))
}

public fun register_key(registry: &mut Registry, key: vector<u8>, ctx: &mut TxContext): Effects {
    registry.register_key(key, ctx);
    entered<ID>(registry, KEY, key)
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
): Effects {
    channel.close(epoch, link, balance_a, balance_b, signature_a, signature_b, ctx);
    changed(channel)
}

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
): Effects {
    channel.open_dispute(
        seat,
        epoch,
        state,
        link,
        record_hashes,
        their_signature,
        signature,
        clock,
    );
    changed(channel)
}

public fun open_first<T>(
    channel: &mut Channel<T>,
    seat: u8,
    epoch: u32,
    state_hash: vector<u8>,
    signature: vector<u8>,
    clock: &Clock,
): Effects {
    channel.open_first(seat, epoch, state_hash, signature, clock);
    changed(channel)
}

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
): Effects {
    channel.answer(seat, epoch, state, link, record_hashes, their_signature, signature, clock, ctx);
    changed(channel)
}

public fun resume<T>(
    channel: &mut Channel<T>,
    epoch: u32,
    state: vector<u8>,
    signature_a: vector<u8>,
    signature_b: vector<u8>,
): Effects {
    channel.resume(epoch, state, signature_a, signature_b);
    changed(channel)
}

public fun finalize<T>(channel: &mut Channel<T>, clock: &Clock, ctx: &mut TxContext): Effects {
    channel.finalize(clock, ctx);
    changed(channel)
}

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
): Effects {
    referee.play(program, keys, seat, epoch, moves, played, signature, clock, ctx);
    changed(referee)
}

public fun timeout<T>(referee: &mut Referee<T>, clock: &Clock, ctx: &mut TxContext): Effects {
    referee.timeout(clock, ctx);
    changed(referee)
}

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
): Effects {
    referee.slash(
        seat,
        epoch,
        before,
        played,
        after,
        state_hash,
        link,
        record_hashes,
        their_signature,
        signature,
        clock,
    );
    changed(referee)
}

public fun defend<T>(
    referee: &mut Referee<T>,
    program: &Program,
    keys: vector<Prepared>,
    record_hash: vector<u8>,
    ctx: &mut TxContext,
): Effects {
    referee.defend(program, keys, record_hash, ctx);
    changed(referee)
}

fun entered<V: store>(registry: &Registry, kind: u8, hashed: vector<u8>): Effects {
    let name = registry::name(kind, std::hash::sha2_256(hashed));
    let parent = sui::address::from_bytes(object::id(registry).id_to_bytes());
    journal::field(parent, name, registry.entry_of<V>(name));
    effects()
}

fun changed<O: key>(object: &O): Effects {
    journal::shared(object);
    effects()
}

fun effects(): Effects {
    Effects {
        written: journal::events<Written>(),
        acted: journal::events<Acted>(),
        paid: journal::events<Paid>(),
    }
}
