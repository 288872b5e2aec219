//! A channel's life, as `local/contract.py` specifies it. Nothing here touches storage or tokens.
//!
//! A payment can fail, so an action only awards money, and each player withdraws alone.

use core::dict::Felt252Dict;
use crate::bytes::{Writer, fingerprint, pack, sha256};
use crate::changes::{Change, Opened, Settled, Withdrawn};
use crate::signatures::{
    Scope, Seal, Signature, check_seal, check_signature, digest, kind, submission_digest,
};
use crate::signed::{ChannelState, GameSetupTrait, OVER};
use crate::terms::{Amounts, AmountsTrait, Seat, SeatTrait, Terms, TermsTrait};

const MAX_GAMES: u32 = 16;
const MAX_STATE_BYTES: u32 = 3072;

#[derive(Copy, Drop, PartialEq, Serde, starknet::Store)]
pub enum Phase {
    #[default]
    Funding,
    Live,
    Disputed,
    Settled,
    Closed,
    Refunded,
}

/// What storage holds of a channel.
#[derive(Copy, Drop, Serde, starknet::Store)]
pub struct Record {
    pub phase: Phase,
    deposited_a: bool,
    deposited_b: bool,
    epoch: u32,
    /// The fingerprint of the epoch's first state while live, then of the opened state.
    state: felt252,
    sequence: u64,
    opener: Seat,
    deadline: u64,
    pub awarded: Amounts,
    withdrawn: Amounts,
}

/// A channel during one call.
#[derive(Drop)]
pub struct Channel {
    pub terms: @Terms,
    pub record: Record,
    pub now: u64,
    pub changes: Array<Change>,
}

#[generate_trait]
pub impl ChannelImpl of ChannelTrait {
    fn fund(ref self: Channel, seat: Seat) {
        let deposited = seat.pick(self.record.deposited_a, self.record.deposited_b);
        assert(self.record.phase == Phase::Funding && !deposited, 'already funded');
        assert(self.now < *self.terms.funding_deadline, 'too late to fund');
        match seat {
            Seat::A => self.record.deposited_a = true,
            Seat::B => self.record.deposited_b = true,
        }
        if self.record.deposited_a && self.record.deposited_b {
            self.record.phase = Phase::Live;
            self.record.state = fingerprint(self.terms.first_state());
        }
        self.changes.append(Change::Deposited(seat));
    }

    fn refund(ref self: Channel) {
        assert(self.record.phase == Phase::Funding, 'nothing to refund');
        assert(self.now >= *self.terms.funding_deadline, 'too early for a refund');
        self.record.phase = Phase::Refunded;
        self.changes.append(Change::Refunded);
        // A channel exists from its first deposit, and is live from its second.
        let deposits = self.terms.deposits();
        if self.record.deposited_a {
            self.award(Amounts { b: 0, ..deposits });
        } else {
            self.award(Amounts { a: 0, ..deposits });
        }
    }

    fn close(ref self: Channel, link: u256, balances: Amounts, by_a: Signature, by_b: Signature) {
        assert(self.record.phase == Phase::Live, 'the channel is not live');
        assert(balances.total() == self.terms.deposits().total(), 'the balances do not add up');
        let mut body = array![];
        body.put_u256(link);
        body.put_number(balances.a.into(), 8);
        body.put_number(balances.b.into(), 8);
        self.check_both(digest(kind::CLOSE, self.scope(), body.span()), by_a, by_b);
        self.record.phase = Phase::Closed;
        self.changes.append(Change::Closed);
        self.award(balances);
    }

    fn open_dispute(ref self: Channel, seat: Seat, state: ChannelState, seal: Option<Seal>) {
        assert(self.record.phase == Phase::Live, 'the channel is not live');
        self.check_state(state);
        let opened = fingerprint(state.encoded);
        match seal {
            Some(seal) => self.check_seal(seat.other(), seal, sha256(state.encoded)),
            None => assert(opened == self.record.state, 'not the first state'),
        }
        let deadline = self.now + (*self.terms.dispute_timeout).into();
        self.record.phase = Phase::Disputed;
        self.record.state = opened;
        self.record.sequence = state.sequence;
        self.record.opener = seat;
        self.record.deadline = deadline;
        let state = pack(state.encoded);
        self.changes.append(Change::Opened(Opened { opener: seat, deadline, state }));
    }

    /// Only the other player answers, so nobody can improve on their own stale state.
    fn answer(ref self: Channel, seat: Seat, state: ChannelState, seal: Seal) {
        assert(self.record.phase == Phase::Disputed, 'there is no dispute');
        assert(seat != self.record.opener, 'the opener cannot answer');
        assert(state.sequence > self.record.sequence, 'the answer is not a later state');
        self.check_state(state);
        self.check_seal(seat.other(), seal, sha256(state.encoded));
        self.settle(state);
    }

    fn resume(ref self: Channel, state: ChannelState, by_a: Signature, by_b: Signature) {
        assert(self.record.phase == Phase::Disputed, 'there is no dispute');
        self.check_state(state);
        let mut body = array![];
        body.put_u256(sha256(state.encoded));
        self.check_both(digest(kind::RESUME, self.scope(), body.span()), by_a, by_b);
        self.record.phase = Phase::Live;
        self.record.epoch += 1;
        self.record.state = fingerprint(state.encoded);
        self.changes.append(Change::Resumed(pack(state.encoded)));
    }

    fn finalize(ref self: Channel, state: ChannelState) {
        assert(self.record.phase == Phase::Disputed, 'there is no dispute');
        assert(self.now >= self.record.deadline, 'it can still be answered');
        assert(fingerprint(state.encoded) == self.record.state, 'not the opened state');
        self.settle(state);
    }

    /// Returns what must now be sent to the seat's payout address.
    fn withdraw(ref self: Channel, seat: Seat) -> u64 {
        let (awarded, before) = (self.record.awarded, self.record.withdrawn);
        let amount = seat.pick(awarded.a - before.a, awarded.b - before.b);
        assert(amount != 0, 'nothing is owed');
        self.record.withdrawn = seat
            .pick(Amounts { a: awarded.a, ..before }, Amounts { b: awarded.b, ..before });
        self.changes.append(Change::Withdrawn(Withdrawn { seat, amount }));
        amount
    }

    fn award(ref self: Channel, amounts: Amounts) {
        let before = self.record.awarded;
        self.record.awarded = Amounts { a: before.a + amounts.a, b: before.b + amounts.b };
        self.changes.append(Change::Awarded(amounts));
    }

    fn scope(self: @Channel) -> Scope {
        Scope { channel: **self.terms.id, epoch: *self.record.epoch }
    }

    fn check_submitter<T, +Serde<T>>(
        self: @Channel, kind: u8, seat: Seat, content: @T, signature: Signature,
    ) {
        let digest = submission_digest(kind, self.scope(), content);
        check_signature(self.terms.party(seat).key, digest, signature);
    }

    fn check_seal(self: @Channel, signer: Seat, seal: Seal, state_hash: u256) {
        check_seal(self.terms.party(signer).key, self.scope(), seal, state_hash);
    }
}

#[generate_trait]
impl Steps of StepsTrait {
    fn settle(ref self: Channel, state: ChannelState) {
        self.record.phase = Phase::Settled;
        let settled = Settled { time: self.now, state: pack(state.encoded) };
        self.changes.append(Change::Settled(settled));
        self.award(state.balances);
    }

    fn check_both(self: @Channel, digest: u256, by_a: Signature, by_b: Signature) {
        check_signature(self.terms.party(Seat::A).key, digest, by_a);
        check_signature(self.terms.party(Seat::B).key, digest, by_b);
    }

    /// A state that two colluding keys signed must not reach another channel's money.
    fn check_state(self: @Channel, state: ChannelState) {
        assert(state.games.len() <= MAX_GAMES, 'too many games');
        assert(state.encoded.len() <= MAX_STATE_BYTES, 'the state is too large');
        let mut total = state.balances.total();
        let mut seen: Felt252Dict<bool> = Default::default();
        for game in state.games {
            let (number, pot) = ((*game.setup.number).into(), game.setup.pot());
            assert(!seen.get(number), 'a game appears twice');
            seen.insert(number, true);
            let position = *game.position;
            assert(position.turn < OVER && position.share_a <= pot, 'a game is malformed');
            total += pot;
        }
        assert(total == self.terms.deposits().total(), 'the state does not add up');
    }
}
