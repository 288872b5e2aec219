/// What two players agreed on opening, and the checks and payments that follow from it.
module channelkit::terms;

use channelkit::bytes::{Self, Reader};
use channelkit::events;
use std::hash::sha2_256;
use std::type_name;
use sui::address;
use sui::balance::Balance;
use sui::coin;
use sui::ecdsa_k1;

/// the terms are for another version or backend
const EAnotherProtocol: u64 = 1;
/// the channel belongs to another registry
const EAnotherRegistry: u64 = 2;
/// the channel is in another coin
const EAnotherAsset: u64 = 3;
/// bad key
const EBadKey: u64 = 4;
/// bad address
const EBadAddress: u64 = 5;
/// keys must differ
const ESameKey: u64 = 6;
/// payout addresses must differ
const ESamePayout: u64 = 7;
/// the deposits are too large
const ETooLarge: u64 = 8;
/// bad signature
const EBadSignature: u64 = 9;
/// a hash has the wrong length
const EBadHash: u64 = 10;

/// `channelkit`, protocol version 1, and the backend's name with its length.
const PREFIX: vector<u8> = b"channelkit\x01\x00\x03sui";
const KEY_BYTES: u64 = 33;
const HASH_BYTES: u64 = 32;
const MAX_AMOUNT: u128 = 0xffff_ffff_ffff_ffff;
const SHA256: u8 = 1;
const KIND_STATE: u8 = 1;

public struct Party has copy, drop, store {
    key: vector<u8>,
    payout: address,
    deposit: u64,
}

public struct Terms has copy, drop, store {
    id: vector<u8>,
    parties: vector<Party>,
    dispute_timeout: u64,
    funding_deadline: u64,
}

/// The network is not checked: a registry's id already belongs to one network.
public(package) fun decode<T>(encoded: vector<u8>, registry: ID): Terms {
    let mut reader = bytes::reader(encoded);
    let prefix = PREFIX;
    assert!(reader.take(prefix.length()) == prefix, EAnotherProtocol);
    let _network = reader.take_sized();
    assert!(reader.take_sized() == registry.id_to_bytes(), EAnotherRegistry);
    let asset = type_name::with_defining_ids<T>().into_string().into_bytes();
    assert!(reader.take_sized() == asset, EAnotherAsset);
    let (a, b) = (take_party(&mut reader), take_party(&mut reader));
    let (dispute_timeout, funding_deadline) = (reader.take_u32() as u64, reader.take_u64());
    reader.finish();
    assert!(a.key != b.key, ESameKey);
    assert!(a.payout != b.payout, ESamePayout);
    assert!((a.deposit as u128) + (b.deposit as u128) <= MAX_AMOUNT, ETooLarge);
    Terms { id: sha2_256(encoded), parties: vector[a, b], dispute_timeout, funding_deadline }
}

fun take_party(reader: &mut Reader): Party {
    let (key, payout, deposit) = (reader.take_sized(), reader.take_sized(), reader.take_u64());
    let _note = reader.take_sized();
    assert!(key.length() == KEY_BYTES, EBadKey);
    assert!(payout.length() == HASH_BYTES, EBadAddress);
    Party { key, payout: address::from_bytes(payout), deposit }
}

public fun id(terms: &Terms): vector<u8> { terms.id }

public fun deposit(terms: &Terms, seat: u8): u64 { terms.parties[seat as u64].deposit }

public fun total(terms: &Terms): u128 { (terms.deposit(0) + terms.deposit(1)) as u128 }

public fun dispute_timeout(terms: &Terms): u64 { terms.dispute_timeout }

public fun funding_deadline(terms: &Terms): u64 { terms.funding_deadline }

/// The start of every signed message.
public(package) fun tag(terms: &Terms, kind: u8, epoch: u32): vector<u8> {
    let mut message = vector[kind];
    bytes::put(&mut message, &terms.id);
    bytes::put_number(&mut message, epoch as u128, 4);
    message
}

/// Who sent a transaction proves nothing: only the signatures inside it count.
public(package) fun check_signature(
    terms: &Terms,
    seat: u8,
    message: &vector<u8>,
    signature: &vector<u8>,
) {
    let key = &terms.parties[seat as u64].key;
    assert!(ecdsa_k1::secp256k1_verify(signature, key, message, SHA256), EBadSignature);
}

/// Checks the signature on a pass, and returns the body that it covers.
public(package) fun check_seal(
    terms: &Terms,
    epoch: u32,
    signer: u8,
    link: vector<u8>,
    state_hash: &vector<u8>,
    record_hashes: &vector<u8>,
    signature: &vector<u8>,
): vector<u8> {
    check_hash(&link);
    check_hash(state_hash);
    let mut body = link;
    bytes::put(&mut body, state_hash);
    bytes::put(&mut body, record_hashes);
    let mut message = terms.tag(KIND_STATE, epoch);
    bytes::put(&mut message, &body);
    terms.check_signature(signer, &message, signature);
    body
}

/// Fixed lengths keep bytes from sliding between the fields of a signed message.
public(package) fun check_hash(hash: &vector<u8>) {
    assert!(hash.length() == HASH_BYTES, EBadHash);
}

public(package) fun pay<T>(
    terms: &Terms,
    funds: &mut Balance<T>,
    seat: u8,
    amount: u64,
    ctx: &mut TxContext,
) {
    if (amount == 0) return;
    let payout = terms.parties[seat as u64].payout;
    transfer::public_transfer(coin::take(funds, amount, ctx), payout);
    events::paid(terms.id, payout, amount);
}
