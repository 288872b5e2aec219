//! The entry points: each loads a channel, applies one action, saves it, and then moves tokens.

#[starknet::contract]
pub mod Channelkit {
    use core::poseidon::poseidon_hash_span;
    use starknet::storage::{
        Map, MutableVecTrait, StorageAsPath, StorageMapReadAccess, StorageMapWriteAccess,
        StoragePathEntry, StoragePointerReadAccess, StoragePointerWriteAccess, Vec, VecTrait,
    };
    use starknet::{
        ContractAddress, get_block_number, get_block_timestamp, get_caller_address, get_tx_info,
    };
    use crate::bytes::{pack, unpack};
    use crate::changes::Change;
    use crate::channel::{Channel, ChannelTrait, Record};
    use crate::offers::{Offer, OfferTrait, Status};
    use crate::program::{self, Program, Slots};
    use crate::referee::{self, Referee, RefereeTrait};
    use crate::signatures::{Seal, Signature, kind};
    use crate::signed::{
        ChannelState, GameSetup, encode_position, read_game, read_record, read_state,
    };
    use crate::terms::{Amounts, Seat, SeatTrait, Terms, TermsTrait};
    use crate::vault::{Vault, VaultTrait};
    use crate::wins::{self, Player};

    #[storage]
    struct Storage {
        /// The fingerprint of each channel's terms.
        terms: Map<u256, felt252>,
        channels: Map<u256, Record>,
        first_blocks: Map<u256, u64>,
        histories: Map<u256, felt252>,
        referees: Map<(u256, u32), Referee>,
        programs: Map<felt252, Slots>,
        offers: Map<felt252, Offer>,
        offer_statuses: Map<felt252, Status>,
        offers_by_maker: Map<ContractAddress, Vec<felt252>>,
        wins: Map<Player, u64>,
        trophies: Map<Player, u64>,
        trophy_count: u64,
        vault: Vault,
    }

    #[event]
    #[derive(Drop, starknet::Event)]
    enum Event {
        Changed: Changed,
        OfferPosted: OfferPosted,
        OfferEnded: OfferEnded,
        Won: Won,
        TrophyClaimed: TrophyClaimed,
    }

    /// One call's effect on a channel. The histories form a hash chain whose end is in storage, so
    /// a client can tell that it has every event, and none from an abandoned block.
    #[derive(Drop, starknet::Event)]
    struct Changed {
        #[key]
        channel: u256,
        previous: felt252,
        history: felt252,
        changes: Array<Change>,
    }

    #[derive(Drop, starknet::Event)]
    struct OfferPosted {
        #[key]
        id: felt252,
        offer: Offer,
        /// The game's name and terms, and how to reach the maker.
        details: ByteArray,
    }

    #[derive(Drop, starknet::Event)]
    struct OfferEnded {
        #[key]
        id: felt252,
        status: Status,
    }

    #[derive(Drop, starknet::Event)]
    struct Won {
        #[key]
        player: Player,
        channel: u256,
    }

    #[derive(Drop, starknet::Event)]
    struct TrophyClaimed {
        #[key]
        player: Player,
        number: u64,
    }

    #[abi(per_item)]
    #[generate_trait]
    impl Channels of IChannels {
        /// The caller pays the deposit of `seat`.
        #[external(v0)]
        fn fund(ref self: ContractState, terms: Terms, seat: Seat) {
            let mut channel = self.load_or_create(@terms);
            channel.fund(seat);
            self.save(channel);
            self.vault.as_path().collect(terms.asset, terms.party(seat).deposit);
        }

        #[external(v0)]
        fn refund(ref self: ContractState, terms: Terms) {
            let mut channel = self.load(@terms);
            channel.refund();
            self.save(channel);
        }

        #[external(v0)]
        fn close(
            ref self: ContractState,
            terms: Terms,
            link: u256,
            balances: Amounts,
            by_a: Signature,
            by_b: Signature,
        ) {
            let mut channel = self.load(@terms);
            channel.close(link, balances, by_a, by_b);
            self.save(channel);
        }

        #[external(v0)]
        fn open(
            ref self: ContractState,
            terms: Terms,
            seat: Seat,
            state: ByteArray,
            seal: Option<Seal>,
            signature: Signature,
        ) {
            let mut channel = self.load(@terms);
            channel.open_dispute(seat, read_state(unpack(@state)), seal);
            channel.check_submitter(kind::OPEN, seat, @(state, seal), signature);
            self.save(channel);
        }

        #[external(v0)]
        fn answer(
            ref self: ContractState,
            terms: Terms,
            seat: Seat,
            state: ByteArray,
            seal: Seal,
            signature: Signature,
        ) {
            let mut channel = self.load(@terms);
            let standing = read_state(unpack(@state));
            channel.answer(seat, standing, seal);
            channel.check_submitter(kind::ANSWER, seat, @(state, seal), signature);
            self.start_referees(@channel, standing);
            self.save(channel);
        }

        #[external(v0)]
        fn resume(
            ref self: ContractState,
            terms: Terms,
            state: ByteArray,
            by_a: Signature,
            by_b: Signature,
        ) {
            let mut channel = self.load(@terms);
            channel.resume(read_state(unpack(@state)), by_a, by_b);
            self.save(channel);
        }

        #[external(v0)]
        fn finalize(ref self: ContractState, terms: Terms, state: ByteArray) {
            let mut channel = self.load(@terms);
            let standing = read_state(unpack(@state));
            channel.finalize(standing);
            self.start_referees(@channel, standing);
            self.save(channel);
        }

        #[external(v0)]
        fn withdraw(ref self: ContractState, terms: Terms, seat: Seat) {
            let mut channel = self.load(@terms);
            let amount = channel.withdraw(seat);
            self.save(channel);
            self.vault.as_path().pay(terms.asset, terms.party(seat).payout, amount);
        }

        /// The block of a channel's first event, and the `history` of its last; or zeros.
        #[external(v0)]
        fn history(self: @ContractState, channel: u256) -> (u64, felt252) {
            (self.first_blocks.read(channel), self.histories.read(channel))
        }
    }

    #[abi(per_item)]
    #[generate_trait]
    impl Games of IGames {
        #[external(v0)]
        fn register(ref self: ContractState, slots: Span<felt252>) {
            program::register(self.programs.as_path(), slots);
        }

        #[external(v0)]
        fn is_registered(self: @ContractState, program: u256) -> bool {
            program::is_registered(self.program(program))
        }

        #[external(v0)]
        fn move(
            ref self: ContractState,
            terms: Terms,
            seat: Seat,
            before: ByteArray,
            move: ByteArray,
            signature: Signature,
        ) {
            let mut channel = self.load(@terms);
            let game = read_game(unpack(@before));
            let mut referee = self.load_referee(@terms, game.setup);
            referee.move(ref channel, self.program(game.setup.program), seat, game, unpack(@move));
            channel.check_submitter(kind::MOVE, seat, @(before, move), signature);
            self.save_referee(channel, game.setup, referee);
        }

        #[external(v0)]
        fn timeout(ref self: ContractState, terms: Terms, game: ByteArray) {
            let mut channel = self.load(@terms);
            let game = read_game(unpack(@game));
            let mut referee = self.load_referee(@terms, game.setup);
            referee.timeout(ref channel, game);
            self.save_referee(channel, game.setup, referee);
        }

        #[external(v0)]
        fn slash(
            ref self: ContractState,
            terms: Terms,
            seat: Seat,
            record: ByteArray,
            state_hash: u256,
            seal: Seal,
            signature: Signature,
        ) {
            let mut channel = self.load(@terms);
            let accused = read_record(unpack(@record));
            let mut referee = self.load_referee(@terms, accused.before.setup);
            referee.slash(ref channel, seat, accused, state_hash, seal);
            channel.check_submitter(kind::SLASH, seat, @(record, state_hash, seal), signature);
            self.save_referee(channel, accused.before.setup, referee);
        }

        #[external(v0)]
        fn defend(ref self: ContractState, terms: Terms, record: ByteArray) {
            let mut channel = self.load(@terms);
            let record = read_record(unpack(@record));
            let setup = record.before.setup;
            let mut referee = self.load_referee(@terms, setup);
            referee.defend(ref channel, self.program(setup.program), record);
            self.save_referee(channel, setup, referee);
        }

        /// Runs a move outside any channel, and returns the position after it.
        #[external(v0)]
        fn execute(
            self: @ContractState, channel: u256, before: ByteArray, move: ByteArray,
        ) -> ByteArray {
            let game = read_game(unpack(@before));
            let program = self.program(game.setup.program);
            pack(encode_position(referee::run(program, channel, game, unpack(@move))))
        }
    }

    #[abi(per_item)]
    #[generate_trait]
    impl Lobby of ILobby {
        #[external(v0)]
        fn post_offer(ref self: ContractState, offer: Offer, details: ByteArray) {
            let id = offer.id();
            assert(offer.maker == get_caller_address(), 'not the offer\'s maker');
            assert(self.offer_statuses.read(id) == Status::Unknown, 'the offer was posted before');
            self.offers.write(id, offer);
            self.offer_statuses.write(id, Status::Open);
            self.offers_by_maker.entry(offer.maker).push(id);
            self.emit(OfferPosted { id, offer, details });
            self.vault.as_path().collect(offer.asset, offer.stake);
        }

        /// Funds a whole channel: `seat` from the caller, and the other from the offer.
        #[external(v0)]
        fn take_offer(
            ref self: ContractState, terms: Terms, seat: Seat, id: felt252, endorsement: Signature,
        ) {
            let offer = self.end_offer(id, Status::Taken(terms.id));
            let mut channel = self.load_or_create(@terms);
            offer.check_taking(@terms, seat.other(), endorsement, channel.now);
            channel.fund(seat.other());
            channel.fund(seat);
            self.save(channel);
            self.vault.as_path().collect(terms.asset, terms.party(seat).deposit);
        }

        #[external(v0)]
        fn withdraw_offer(ref self: ContractState, id: felt252) {
            let offer = self.end_offer(id, Status::Withdrawn);
            assert(offer.maker == get_caller_address(), 'not the offer\'s maker');
            self.vault.as_path().pay(offer.asset, offer.maker, offer.stake);
        }

        #[external(v0)]
        fn offer_status(self: @ContractState, id: felt252) -> Status {
            self.offer_statuses.read(id)
        }

        /// The id of a maker's offer, counting from their first; or zero. With this, a maker who
        /// has lost every record can still withdraw.
        #[external(v0)]
        fn offer_of(self: @ContractState, maker: ContractAddress, index: u64) -> felt252 {
            match self.offers_by_maker.entry(maker).get(index) {
                Some(id) => id.read(),
                None => 0,
            }
        }

        /// One for each account and program. Trophies are numbered from 1, and cannot be sold.
        #[external(v0)]
        fn claim_trophy(ref self: ContractState, program: u256) {
            let player = Player { account: get_caller_address(), program };
            assert(self.wins.read(player) != 0, 'no win to claim a trophy for');
            assert(self.trophies.read(player) == 0, 'the trophy is already claimed');
            let number = self.trophy_count.read() + 1;
            self.trophy_count.write(number);
            self.trophies.write(player, number);
            self.emit(TrophyClaimed { player, number });
        }

        /// An account's wins at a program, and the number of its trophy or zero.
        #[external(v0)]
        fn standing(self: @ContractState, account: ContractAddress, program: u256) -> (u64, u64) {
            let player = Player { account, program };
            (self.wins.read(player), self.trophies.read(player))
        }
    }

    #[generate_trait]
    impl Bookkeeping of BookkeepingTrait {
        fn load(self: @ContractState, terms: @Terms) -> Channel {
            assert(self.terms.read(*terms.id) == terms.fingerprint(), 'no such channel');
            let record = self.channels.read(*terms.id);
            Channel { terms, record, now: get_block_timestamp(), changes: array![] }
        }

        fn load_or_create(ref self: ContractState, terms: @Terms) -> Channel {
            if self.terms.read(*terms.id) != 0 {
                return self.load(terms);
            }
            terms.check();
            self.terms.write(*terms.id, terms.fingerprint());
            self.first_blocks.write(*terms.id, get_block_number());
            let mut channel = self.load(terms);
            channel.changes.append(Change::Created(*terms));
            channel
        }

        /// Stores a channel, and counts its win if this call awarded the last of its money.
        fn save(ref self: ContractState, channel: Channel) {
            let id = *channel.terms.id;
            if channel.record.awarded != self.channels.entry(id).awarded.read() {
                self.count_win(id, wins::of_channel(@channel));
            }
            let previous = self.histories.read(id);
            let (block, transaction) = (get_block_number(), get_tx_info().transaction_hash);
            let place = [previous, block.into(), channel.now.into(), transaction];
            let history = poseidon_hash_span(place.span());
            self.channels.write(id, channel.record);
            self.histories.write(id, history);
            self.emit(Changed { channel: id, previous, history, changes: channel.changes });
        }

        fn start_referees(ref self: ContractState, channel: @Channel, state: ChannelState) {
            for game in state.games {
                let referee = RefereeTrait::new(*game, *channel.now);
                self.referees.write((**channel.terms.id, *game.setup.number), referee);
            }
        }

        fn load_referee(self: @ContractState, terms: @Terms, setup: GameSetup) -> Referee {
            let referee = self.referees.read((*terms.id, setup.number));
            referee.check_game(setup);
            referee
        }

        fn save_referee(
            ref self: ContractState, channel: Channel, setup: GameSetup, referee: Referee,
        ) {
            let id = *channel.terms.id;
            self.referees.write((id, setup.number), referee);
            if let Some(decided) = referee.decided {
                self.count_win(id, wins::of_game(channel.terms, setup, decided.share_a));
            }
            self.save(channel);
        }

        fn count_win(ref self: ContractState, channel: u256, winner: Option<Player>) {
            if let Some(player) = winner {
                self.wins.write(player, self.wins.read(player) + 1);
                self.emit(Won { player, channel });
            }
        }

        fn program(self: @ContractState, commitment: u256) -> Program {
            self.programs.entry(commitment.try_into().expect('the program is not registered'))
        }

        fn end_offer(ref self: ContractState, id: felt252, status: Status) -> Offer {
            assert(self.offer_statuses.read(id) == Status::Open, 'the offer is not open');
            self.offer_statuses.write(id, status);
            self.emit(OfferEnded { id, status });
            self.offers.read(id)
        }
    }
}
