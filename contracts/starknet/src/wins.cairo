//! Which results count as wins. To win is to leave with more than one brought.
//!
//! A channel whose players both named a program counts once, under that program, when all its
//! money is awarded: by a close, a standing state or verdicts. In any other channel the contract
//! cannot tell what was played off chain, so only the referee's verdicts count, game by game.

use starknet::ContractAddress;
use crate::channel::{Channel, Phase};
use crate::signed::GameSetup;
use crate::terms::{Amounts, AmountsTrait, Terms, TermsTrait};

#[derive(Copy, Drop, Hash, Serde)]
pub struct Player {
    pub account: ContractAddress,
    pub program: u256,
}

/// The winner of a channel, if it has ended and has one.
pub fn of_channel(channel: @Channel) -> Option<Player> {
    let (terms, record) = (*channel.terms, *channel.record);
    let played = record.phase == Phase::Closed || record.phase == Phase::Settled;
    if !played || record.awarded.total() != terms.deposits().total() {
        return None;
    }
    gainer(terms, terms.named_program()?, terms.deposits(), record.awarded.a)
}

/// The winner of a game that the referee has decided, if it counts by itself.
pub fn of_game(terms: @Terms, setup: GameSetup, share_a: u64) -> Option<Player> {
    if terms.named_program().is_some() {
        return None;
    }
    gainer(terms, setup.program, setup.stakes, share_a)
}

fn gainer(terms: @Terms, program: u256, brought: Amounts, share_a: u64) -> Option<Player> {
    if share_a > brought.a {
        Some(Player { account: *terms.a.payout, program })
    } else if share_a < brought.a {
        Some(Player { account: *terms.b.payout, program })
    } else {
        None
    }
}
