//! Characters and items. Owners adopt and equip; the admin, a room's server, writes back deeds.
//! The embedded ledger's `realms.py` is the specification.

use starknet::ContractAddress;

const SLOTS: u8 = 3;
/// Of item. Kind 0 is an empty slot.
const KINDS: u8 = 16;
const MAX_CHARACTERS: u64 = 8;
const MAX_DEEDS: u32 = 256;

/// A compressed secp256k1 key, or zero for none.
#[derive(Copy, Drop, Serde, starknet::Store)]
struct Key {
    x: u256,
    odd_y: bool,
}

#[derive(Copy, Drop, Serde, starknet::Store)]
struct Progress {
    score: u32,
    experience: u32,
    level: u8,
}

#[derive(Drop, Serde)]
struct Character {
    owner: ContractAddress,
    land: u8,
    aboard: bool,
    equipment: [u8; 3],
    progress: Progress,
}

#[derive(Drop, Serde)]
struct Holdings {
    /// Whoever signs in with this key plays for the account.
    key: Key,
    characters: Array<u32>,
    /// How many of each kind, besides those that are worn.
    items: Array<u32>,
}

#[derive(Copy, Drop, Serde)]
struct Deed {
    character: u32,
    outcome: Outcome,
}

#[derive(Copy, Drop, Serde)]
enum Outcome {
    Onboarded,
    Collected: u8,
    Progressed: Progress,
    Offboarded: u8,
}

#[starknet::contract]
mod Realm {
    use core::num::traits::Zero;
    use starknet::storage::{
        Map, MutableVecTrait, StorageMapReadAccess, StorageMapWriteAccess, StoragePathEntry,
        StoragePointerReadAccess, StoragePointerWriteAccess, Vec, VecTrait,
    };
    use starknet::{ContractAddress, get_block_timestamp, get_caller_address};
    use super::{
        Character, Deed, Holdings, KINDS, Key, MAX_CHARACTERS, MAX_DEEDS, Outcome, Progress, SLOTS,
    };

    #[starknet::storage_node]
    struct StoredCharacter {
        owner: ContractAddress,
        land: u8,
        aboard: bool,
        equipment: Map<u8, u8>,
        progress: Progress,
    }

    #[starknet::storage_node]
    struct StoredHoldings {
        key: Key,
        characters: Vec<u32>,
        items: Map<u8, u32>,
    }

    #[storage]
    struct Storage {
        admin: ContractAddress,
        founded: u64,
        population: u32,
        characters: Map<u32, StoredCharacter>,
        holdings: Map<ContractAddress, StoredHoldings>,
        /// How many deeds of each of the admin's journals have been applied.
        written: Map<u128, u64>,
    }

    #[constructor]
    fn constructor(ref self: ContractState, admin: ContractAddress) {
        self.admin.write(admin);
        self.founded.write(get_block_timestamp());
    }

    #[external(v0)]
    fn name_key(ref self: ContractState, key: Key) {
        self.holdings.entry(get_caller_address()).key.write(key);
    }

    #[external(v0)]
    fn adopt(ref self: ContractState, land: u8) {
        let owner = get_caller_address();
        let held = self.holdings.entry(owner).characters;
        assert(held.len() < MAX_CHARACTERS, 'too many characters');
        let id = self.population.read() + 1;
        self.population.write(id);
        held.push(id);
        let character = self.characters.entry(id);
        character.owner.write(owner);
        character.land.write(land);
        character.progress.level.write(1);
    }

    /// Swaps what a slot holds for one of the caller's items, or with kind 0 for nothing.
    #[external(v0)]
    fn equip(ref self: ContractState, id: u32, slot: u8, kind: u8) {
        let owner = get_caller_address();
        let character = self.characters.entry(id);
        assert(character.owner.read() == owner, 'not your character');
        assert(slot < SLOTS, 'no such slot');
        add_item(ref self, owner, character.equipment.read(slot));
        take_item(ref self, owner, kind);
        character.equipment.write(slot, kind);
    }

    /// Applies deeds only at the journal's end, so that none counts twice and none is skipped.
    #[external(v0)]
    fn write_back(ref self: ContractState, journal: u128, first: u64, deeds: Span<Deed>) {
        assert(get_caller_address() == self.admin.read(), 'not the admin');
        assert(first == self.written.read(journal), 'not the next deed');
        assert(deeds.len() <= MAX_DEEDS, 'too many deeds');
        self.written.write(journal, first + deeds.len().into());
        for deed in deeds {
            record(ref self, *deed);
        }
    }

    #[external(v0)]
    fn founded(self: @ContractState) -> u64 {
        self.founded.read()
    }

    #[external(v0)]
    fn written(self: @ContractState, journal: u128) -> u64 {
        self.written.read(journal)
    }

    /// Its owner is zero if it does not exist.
    #[external(v0)]
    fn character(self: @ContractState, id: u32) -> Character {
        let stored = self.characters.entry(id);
        let worn = stored.equipment;
        Character {
            owner: stored.owner.read(),
            land: stored.land.read(),
            aboard: stored.aboard.read(),
            equipment: [worn.read(0), worn.read(1), worn.read(2)],
            progress: stored.progress.read(),
        }
    }

    #[external(v0)]
    fn holdings(self: @ContractState, owner: ContractAddress) -> Holdings {
        let stored = self.holdings.entry(owner);
        let mut held = Holdings { key: stored.key.read(), characters: array![], items: array![] };
        for index in 0..stored.characters.len() {
            held.characters.append(stored.characters.at(index).read());
        }
        for kind in 0..KINDS {
            held.items.append(stored.items.read(kind));
        }
        held
    }

    /// A deed for an unknown character has no effect, so that it cannot hold up the journal.
    fn record(ref self: ContractState, deed: Deed) {
        let character = self.characters.entry(deed.character);
        let owner = character.owner.read();
        if owner.is_zero() {
            return;
        }
        match deed.outcome {
            Outcome::Onboarded => character.aboard.write(true),
            Outcome::Collected(kind) => {
                assert(0 < kind && kind < KINDS, 'no such kind');
                add_item(ref self, owner, kind);
            },
            Outcome::Progressed(progress) => character.progress.write(progress),
            Outcome::Offboarded(land) => {
                character.aboard.write(false);
                character.land.write(land);
            },
        }
    }

    fn add_item(ref self: ContractState, owner: ContractAddress, kind: u8) {
        if kind != 0 {
            let count = self.holdings.entry(owner).items.entry(kind);
            count.write(count.read() + 1);
        }
    }

    fn take_item(ref self: ContractState, owner: ContractAddress, kind: u8) {
        if kind != 0 {
            let count = self.holdings.entry(owner).items.entry(kind);
            assert(count.read() > 0, 'you have no such item');
            count.write(count.read() - 1);
        }
    }
}
