//! Matchmaking. An offer holds its maker's stake until it is taken or withdrawn.
//!
//! A taker reaches the maker off chain, and they agree on a channel. The offer's single-use key
//! then signs that channel's id, so the stake only ever enters a channel that the maker knows.

use core::poseidon::poseidon_hash_span;
use starknet::ContractAddress;
use crate::signatures::{Key, Scope, Signature, check_signature, kind, submission_digest};
use crate::terms::{Seat, Terms, TermsTrait};
use crate::vault::Asset;

#[derive(Copy, Drop, Serde, starknet::Store)]
pub struct Offer {
    pub maker: ContractAddress,
    pub program: u256,
    pub asset: Asset,
    pub stake: u64,
    pub key: Key,
    pub expires: u64,
}

#[derive(Copy, Drop, PartialEq, Serde, starknet::Store)]
pub enum Status {
    #[default]
    Unknown,
    Open,
    /// By the channel with this id.
    Taken: u256,
    Withdrawn,
}

#[generate_trait]
pub impl OfferImpl of OfferTrait {
    fn id(self: @Offer) -> felt252 {
        let mut felts = array![];
        self.serialize(ref felts);
        poseidon_hash_span(felts.span())
    }

    /// Whether the stake may become the deposit of `seat` in this channel.
    fn check_taking(self: @Offer, terms: @Terms, seat: Seat, endorsement: Signature, now: u64) {
        assert(now < *self.expires, 'the offer has expired');
        let party = terms.party(seat);
        assert(terms.asset == self.asset && party.deposit == *self.stake, 'not the offer\'s stake');
        assert(party.payout == *self.maker, 'not the offer\'s maker');
        assert(terms.named_program() == Some(*self.program), 'not the offer\'s program');
        let scope = Scope { channel: *terms.id, epoch: 0 };
        let digest = submission_digest(kind::FUND, scope, @(self.id(), seat));
        check_signature(*self.key, digest, endorsement);
    }
}
