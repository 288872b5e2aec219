//! All that can happen to a channel. A client that knows only its id can follow it from these.

use crate::terms::{Amounts, Seat, Terms};

#[derive(Drop, Serde)]
pub enum Change {
    Created: Terms,
    Deposited: Seat,
    Refunded,
    Closed,
    Opened: Opened,
    /// The first state of the next epoch.
    Resumed: ByteArray,
    Settled: Settled,
    Moved: Moved,
    Accused: Accused,
    Decided: Decided,
    Awarded: Amounts,
    Withdrawn: Withdrawn,
}

#[derive(Drop, Serde)]
pub struct Opened {
    pub opener: Seat,
    pub deadline: u64,
    pub state: ByteArray,
}

#[derive(Drop, Serde)]
pub struct Settled {
    /// When the clock of each game started.
    pub time: u64,
    pub state: ByteArray,
}

#[derive(Drop, Serde)]
pub struct Moved {
    pub game: u32,
    pub deadline: u64,
    pub move: ByteArray,
    pub position: ByteArray,
}

#[derive(Drop, Serde)]
pub struct Accused {
    pub deadline: u64,
    pub record: ByteArray,
}

#[derive(Copy, Drop, Serde, starknet::Store)]
pub struct Decided {
    pub game: u32,
    pub verdict: Verdict,
    pub share_a: u64,
}

#[derive(Copy, Drop, Serde, starknet::Store)]
pub enum Verdict {
    #[default]
    Played,
    Timeout,
    Slash,
}

#[derive(Drop, Serde)]
pub struct Withdrawn {
    pub seat: Seat,
    pub amount: u64,
}
