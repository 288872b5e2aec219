/// The one object that players must be told of. Through its dynamic fields a channel is found by
/// its id, and a program or a verifying key by its hash. An entry is never removed, so a channel's
/// id is never used twice.
module channelkit::registry;

use channelkit::bytes;
use channelkit::channel;
use channelkit::events;
use channelkit::program;
use channelkit::proofs;
use channelkit::terms::{Self, Terms};
use channelkit::time::now;
use std::hash::sha2_256;
use sui::balance::{Self, Balance};
use sui::clock::Clock;
use sui::coin::Coin;
use sui::dynamic_field;
use sui::package::UpgradeCap;

/// already funded
const EAlreadyFunded: u64 = 1;
/// too late to fund
const ETooLate: u64 = 2;
/// the coin is not the agreed deposit
const EWrongDeposit: u64 = 3;
/// nothing to refund
const ENothingToRefund: u64 = 4;
/// too early for a refund
const ETooEarly: u64 = 5;

const FUNDING: u8 = 0;
const PROGRAM: u8 = 1;
const KEY: u8 = 2;

public struct Registry has key {
    id: UID,
    /// Frozen, which lets a client see for itself that this package can never be upgraded.
    upgrade_cap: ID,
}

/// Both players fund through the registry, so neither fails when both send at the same moment.
public struct Funding<phantom T> has store {
    deposited: vector<bool>,
    funds: Balance<T>,
    refunded: bool,
    /// Set by the second deposit, which moves the funds there.
    channel: Option<ID>,
}

/// Run once, after publishing, with the package's own capability.
#[allow(lint(freeze_wrapped))]
public fun create(upgrade_cap: UpgradeCap, ctx: &mut TxContext) {
    let registry = Registry { id: object::new(ctx), upgrade_cap: object::id(&upgrade_cap) };
    transfer::share_object(registry);
    transfer::public_freeze_object(upgrade_cap);
}

public fun fund<T>(
    registry: &mut Registry,
    terms: vector<u8>,
    seat: u8,
    deposit: Coin<T>,
    clock: &Clock,
    ctx: &mut TxContext,
) {
    let terms = terms::decode<T>(terms, object::id(registry));
    events::acted(terms.id(), b"fund", object::id(registry));
    let funding = registry.funding_mut<T>(&terms);
    assert!(!funding.deposited[seat as u64], EAlreadyFunded);
    assert!(now(clock) < terms.funding_deadline(), ETooLate);
    assert!(deposit.value() == terms.deposit(seat), EWrongDeposit);
    *&mut funding.deposited[seat as u64] = true;
    funding.funds.join(deposit.into_balance());
    if (funding.deposited[0] && funding.deposited[1]) {
        funding.channel = option::some(channel::start(terms, funding.funds.withdraw_all(), ctx));
    }
}

public fun refund<T>(
    registry: &mut Registry,
    terms: vector<u8>,
    clock: &Clock,
    ctx: &mut TxContext,
) {
    let terms = terms::decode<T>(terms, object::id(registry));
    events::acted(terms.id(), b"refund", object::id(registry));
    let funding = registry.funding_mut<T>(&terms);
    assert!(funding.deposited[0] != funding.deposited[1] && !funding.refunded, ENothingToRefund);
    assert!(now(clock) >= terms.funding_deadline(), ETooEarly);
    funding.refunded = true;
    let seat = if (funding.deposited[0]) 0 else 1;
    terms.pay(&mut funding.funds, seat, terms.deposit(seat), ctx);
}

/// The code comes in four pieces, as an argument holds at most 16 KB. Repeating this does nothing.
public fun register_program(
    registry: &mut Registry,
    first: vector<u8>,
    second: vector<u8>,
    third: vector<u8>,
    fourth: vector<u8>,
    ctx: &mut TxContext,
) {
    let code = join(vector[first, second, third, fourth]);
    let name = name(PROGRAM, sha2_256(code));
    if (dynamic_field::exists_(&registry.id, name)) return;
    dynamic_field::add(&mut registry.id, name, program::publish(code, ctx));
}

/// Repeating this does nothing.
public fun register_key(registry: &mut Registry, key: vector<u8>, ctx: &mut TxContext) {
    let name = name(KEY, sha2_256(key));
    if (dynamic_field::exists_(&registry.id, name)) return;
    dynamic_field::add(&mut registry.id, name, proofs::publish(key, ctx));
}

/// Reads an entry: a `Funding`, or the `ID` of a program or a key.
public fun entry_of<V: store>(registry: &Registry, name: vector<u8>): &V {
    dynamic_field::borrow(&registry.id, name)
}

public fun name(kind: u8, hash: vector<u8>): vector<u8> {
    let mut name = vector[kind];
    bytes::put(&mut name, &hash);
    name
}

public fun join(pieces: vector<vector<u8>>): vector<u8> {
    let (mut whole, mut index) = (pieces[0], 1);
    while (index < pieces.length()) {
        bytes::put(&mut whole, &pieces[index]);
        index = index + 1;
    };
    whole
}

fun funding_mut<T>(registry: &mut Registry, terms: &Terms): &mut Funding<T> {
    let name = name(FUNDING, terms.id());
    if (!dynamic_field::exists_(&registry.id, name)) {
        let funding = Funding<T> {
            deposited: vector[false, false],
            funds: balance::zero(),
            refunded: false,
            channel: option::none(),
        };
        dynamic_field::add(&mut registry.id, name, funding);
    };
    dynamic_field::borrow_mut(&mut registry.id, name)
}
