//! ECDSA over secp256k1. Who sent a transaction proves nothing: only the signatures in it count.

use core::poseidon::poseidon_hash_span;
use starknet::SyscallResultTrait;
use starknet::secp256_trait::{Secp256Trait, is_valid_signature};
use starknet::secp256k1::Secp256k1Point;
use crate::bytes::{Bytes, Writer, sha256};

/// The first byte of every signed message, so that none can pass for another.
pub mod kind {
    pub const STATE: u8 = 1;
    pub const CLOSE: u8 = 2;
    pub const RESUME: u8 = 3;
    pub const OPEN: u8 = 4;
    pub const ANSWER: u8 = 5;
    pub const MOVE: u8 = 6;
    pub const SLASH: u8 = 7;
    pub const FUND: u8 = 8;
}

#[derive(Copy, Drop, PartialEq, Serde, starknet::Store)]
pub struct Key {
    pub x: u256,
    pub odd_y: bool,
}

#[derive(Copy, Drop, Serde)]
pub struct Signature {
    r: u256,
    s: u256,
}

/// The signature on a pass, with all that it covers besides the state's hash.
#[derive(Copy, Drop, Serde)]
pub struct Seal {
    link: u256,
    pub record_hashes: Span<u256>,
    pub signature: Signature,
}

/// What a signature is tied to.
#[derive(Copy, Drop, Serde)]
pub struct Scope {
    pub channel: u256,
    pub epoch: u32,
}

/// The digest of a message that players exchange, which is the same on every chain.
pub fn digest(kind: u8, scope: Scope, body: Bytes) -> u256 {
    let mut message = array![kind];
    message.put_u256(scope.channel);
    message.put_number(scope.epoch.into(), 4);
    message.put(body);
    sha256(message.span())
}

/// The digest of a submission, which only this contract reads: Poseidon is far cheaper here.
pub fn submission_digest<T, +Serde<T>>(kind: u8, scope: Scope, content: @T) -> u256 {
    let mut message = array![kind.into()];
    scope.serialize(ref message);
    content.serialize(ref message);
    poseidon_hash_span(message.span()).into()
}

/// Refuses a high S, as the players' clients do.
pub fn check_signature(key: Key, digest: u256, signature: Signature) {
    let point = Secp256Trait::<
        Secp256k1Point,
    >::secp256_ec_get_point_from_x_syscall(key.x, key.odd_y)
        .unwrap_syscall()
        .expect('bad key');
    assert(is_valid_signature(digest, signature.r, signature.s, point), 'bad signature');
}

pub fn check_seal(key: Key, scope: Scope, seal: Seal, state_hash: u256) {
    let mut body = array![];
    body.put_u256(seal.link);
    body.put_u256(state_hash);
    for hash in seal.record_hashes {
        body.put_u256(*hash);
    }
    check_signature(key, digest(kind::STATE, scope, body.span()), seal.signature);
}
