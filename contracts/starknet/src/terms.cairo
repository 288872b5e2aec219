//! What two players agreed at opening. Every call repeats the terms; storage holds their hash.

use core::num::traits::CheckedAdd;
use core::poseidon::poseidon_hash_span;
use starknet::{ContractAddress, get_contract_address, get_tx_info};
use crate::bytes::{Bytes, Writer, sha256, unpack};
use crate::signatures::Key;
use crate::vault::Asset;

const PROTOCOL_VERSION: u8 = 1;

#[derive(Copy, Drop, PartialEq, Serde, starknet::Store)]
pub enum Seat {
    #[default]
    A,
    B,
}

#[generate_trait]
pub impl SeatImpl of SeatTrait {
    fn other(self: Seat) -> Seat {
        self.pick(Seat::B, Seat::A)
    }

    /// The `turn` of a game in which this seat is to move.
    fn turn(self: Seat) -> u8 {
        self.pick(0, 1)
    }

    fn pick<T, +Drop<T>>(self: Seat, a: T, b: T) -> T {
        match self {
            Seat::A => a,
            Seat::B => b,
        }
    }
}

/// An amount for each seat.
#[derive(Copy, Drop, PartialEq, Serde, starknet::Store)]
pub struct Amounts {
    pub a: u64,
    pub b: u64,
}

#[generate_trait]
pub impl AmountsImpl of AmountsTrait {
    /// Fails past 64 bits.
    fn total(self: Amounts) -> u64 {
        self.a + self.b
    }
}

#[derive(Copy, Drop, Serde)]
pub struct Party {
    pub key: Key,
    pub payout: ContractAddress,
    pub deposit: u64,
    /// The program that this player means to play here, for the record of wins; or zero.
    pub note: u256,
}

#[derive(Copy, Drop, Serde)]
pub struct Terms {
    /// Checked against the rest when the channel is created.
    pub id: u256,
    pub asset: Asset,
    pub a: Party,
    pub b: Party,
    pub dispute_timeout: u32,
    pub funding_deadline: u64,
}

#[generate_trait]
pub impl TermsImpl of TermsTrait {
    fn party(self: @Terms, seat: Seat) -> Party {
        *seat.pick(self.a, self.b)
    }

    fn deposits(self: @Terms) -> Amounts {
        Amounts { a: *self.a.deposit, b: *self.b.deposit }
    }

    /// The program that both players named, if they did.
    fn named_program(self: @Terms) -> Option<u256> {
        if self.a.note == self.b.note && *self.a.note != 0 {
            Some(*self.a.note)
        } else {
            None
        }
    }

    fn first_state(self: @Terms) -> Bytes {
        let mut state = array![];
        state.put_number(0, 8);
        state.put_number((*self.a.deposit).into(), 8);
        state.put_number((*self.b.deposit).into(), 8);
        state.span()
    }

    fn fingerprint(self: @Terms) -> felt252 {
        let mut felts = array![];
        self.serialize(ref felts);
        poseidon_hash_span(felts.span())
    }

    fn check(self: @Terms) {
        assert(sha256(encode(self)) == *self.id, 'the id does not fit the terms');
        assert(self.a.payout != self.b.payout, 'payout addresses must differ');
        assert(self.a.key != self.b.key, 'keys must differ');
        let total = (*self.a.deposit).checked_add(*self.b.deposit);
        assert(total.is_some(), 'the deposits are too large');
    }
}

/// With this network and this contract written in, so that an id means nothing elsewhere.
fn encode(terms: @Terms) -> Bytes {
    let mut out = array![];
    out.put(unpack(@"channelkit"));
    out.append(PROTOCOL_VERSION);
    out.put_size(8);
    out.put(unpack(@"starknet"));
    put_felt(ref out, get_tx_info().chain_id);
    put_felt(ref out, get_contract_address().into());
    let token: felt252 = (*terms.asset.token).into();
    out.put_size(48);
    out.put_u256(token.into());
    out.put_number(*terms.asset.unit, 16);
    put_party(ref out, *terms.a);
    put_party(ref out, *terms.b);
    out.put_number((*terms.dispute_timeout).into(), 4);
    out.put_number((*terms.funding_deadline).into(), 8);
    out.span()
}

fn put_party(ref out: Array<u8>, party: Party) {
    out.put_size(33);
    out.append(if party.key.odd_y {
        3
    } else {
        2
    });
    out.put_u256(party.key.x);
    put_felt(ref out, party.payout.into());
    out.put_number(party.deposit.into(), 8);
    if party.note == 0 {
        out.put_size(0);
    } else {
        out.put_size(32);
        out.put_u256(party.note);
    }
}

fn put_felt(ref out: Array<u8>, value: felt252) {
    out.put_size(32);
    out.put_u256(value.into());
}
