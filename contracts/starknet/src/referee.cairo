//! The referee of one game, as `local/referee.py` specifies it.

use crate::bytes::{Bytes, fingerprint, pack, sha256};
use crate::changes::{Accused, Change, Decided, Moved, Verdict};
use crate::channel::{Channel, ChannelTrait};
use crate::machine::run_move;
use crate::program::Program;
use crate::signatures::Seal;
use crate::signed::{
    GameSetup, GameSetupTrait, GameState, MoveRecord, OVER, Position, encode_position,
};
use crate::terms::{Seat, SeatTrait};

const MAX_MOVE_BYTES: u32 = 1024;

/// What storage holds of a game. Calls repeat whatever it keeps only a fingerprint of.
#[derive(Copy, Drop, Serde, starknet::Store)]
pub struct Referee {
    setup: felt252,
    position: felt252,
    deadline: u64,
    /// The accused move's record, or zero.
    accusation: felt252,
    accused: Seat,
    pub decided: Option<Decided>,
}

#[generate_trait]
pub impl RefereeImpl of RefereeTrait {
    fn new(game: GameState, now: u64) -> Referee {
        Referee {
            setup: fingerprint(game.setup.encoded),
            position: fingerprint(encode_position(game.position)),
            deadline: now + game.setup.move_timeout.into(),
            accusation: 0,
            accused: Seat::A,
            decided: None,
        }
    }

    /// Must come before any action. Only a settled channel has referees.
    fn check_game(self: @Referee, setup: GameSetup) {
        assert(*self.setup == fingerprint(setup.encoded), 'no such game');
        assert(self.decided.is_none(), 'the game is over');
    }

    /// A late move counts until someone claims the timeout.
    fn move(
        ref self: Referee,
        ref channel: Channel,
        program: Program,
        seat: Seat,
        before: GameState,
        move: Bytes,
    ) {
        assert(self.accusation == 0, 'an accusation is pending');
        self.check_position(before.position);
        assert(seat.turn() == before.position.turn, 'not this player\'s move');
        let after = run(program, *channel.terms.id, before, move);
        let (game, position) = (before.setup.number, encode_position(after));
        self.position = fingerprint(position);
        self.deadline = channel.now + before.setup.move_timeout.into();
        let (move, position) = (pack(move), pack(position));
        let moved = Moved { game, deadline: self.deadline, move, position };
        channel.changes.append(Change::Moved(moved));
        if after.turn == OVER {
            self.decide(ref channel, before.setup, Verdict::Played, after.share_a);
        }
    }

    fn timeout(ref self: Referee, ref channel: Channel, game: GameState) {
        assert(channel.now >= self.deadline, 'there is still time');
        if self.accusation != 0 {
            return self.forfeit(ref channel, game.setup, loser: self.accused);
        }
        self.check_position(game.position);
        self.decide(ref channel, game.setup, Verdict::Timeout, game.position.share_a);
    }

    /// A challenge, not a proof: a failure cannot be caught, so the accused must succeed.
    fn slash(
        ref self: Referee,
        ref channel: Channel,
        seat: Seat,
        record: MoveRecord,
        state_hash: u256,
        seal: Seal,
    ) {
        let accused = seat.other();
        assert(self.accusation == 0, 'an accusation is pending');
        assert(record.before.position.turn == accused.turn(), 'not the opponent\'s move');
        assert(contains(seal.record_hashes, sha256(record.encoded)), 'the pass has no such move');
        channel.check_seal(accused, seal, state_hash);
        self.accusation = fingerprint(record.encoded);
        self.accused = accused;
        self.deadline = channel.now + record.before.setup.move_timeout.into();
        let record = pack(record.encoded);
        channel.changes.append(Change::Accused(Accused { deadline: self.deadline, record }));
    }

    fn defend(ref self: Referee, ref channel: Channel, program: Program, record: MoveRecord) {
        assert(self.accusation == fingerprint(record.encoded), 'no such accusation');
        let after = run(program, *channel.terms.id, record.before, record.move);
        assert(after == record.after, 'a different result');
        self.forfeit(ref channel, record.before.setup, loser: self.accused.other());
    }
}

#[generate_trait]
impl Steps of StepsTrait {
    fn check_position(self: @Referee, position: Position) {
        assert(*self.position == fingerprint(encode_position(position)), 'another position');
    }

    fn forfeit(ref self: Referee, ref channel: Channel, setup: GameSetup, loser: Seat) {
        self.decide(ref channel, setup, Verdict::Slash, loser.pick(0, setup.pot()));
    }

    fn decide(
        ref self: Referee, ref channel: Channel, setup: GameSetup, verdict: Verdict, share_a: u64,
    ) {
        let decided = Decided { game: setup.number, verdict, share_a };
        self.decided = Some(decided);
        channel.changes.append(Change::Decided(decided));
        channel.award(setup.shares(share_a));
    }
}

/// Anyone can write a program, so one that overpays must not reach other channels' money.
pub fn run(program: Program, channel: u256, before: GameState, move: Bytes) -> Position {
    assert(move.len() <= MAX_MOVE_BYTES, 'the move is too large');
    let after = run_move(program, channel, before, move);
    assert(after.turn <= OVER && after.share_a <= before.setup.pot(), 'a bad result');
    assert(after.state.len() == before.position.state.len(), 'a bad result');
    after
}

fn contains(hashes: Span<u256>, wanted: u256) -> bool {
    for hash in hashes {
        if *hash == wanted {
            return true;
        }
    }
    false
}
