//! Moves tokens in and out. Any token may be staked, so none is trusted: all channels in one token
//! share a balance, which must change by no more than the channel at hand accounts for.

use starknet::storage::{Mutable, StoragePath, StoragePointerReadAccess, StoragePointerWriteAccess};
use starknet::{ContractAddress, get_caller_address, get_contract_address};

#[starknet::interface]
trait IToken<T> {
    fn balance_of(self: @T, account: ContractAddress) -> u256;
    fn transfer(ref self: T, recipient: ContractAddress, amount: u256) -> bool;
    fn transfer_from(
        ref self: T, sender: ContractAddress, recipient: ContractAddress, amount: u256,
    ) -> bool;
}

#[derive(Copy, Drop, PartialEq, Serde, starknet::Store)]
pub struct Asset {
    pub token: ContractAddress,
    /// How many of the token's smallest units an amount of 1 is.
    pub unit: u128,
}

#[starknet::storage_node]
pub struct Vault {
    /// Set while a token has control, so that no transfer runs inside another's balance check.
    busy: bool,
}

/// Call these last, once the channel is saved.
#[generate_trait]
pub impl VaultImpl of VaultTrait {
    /// Takes from the caller. A token that delivers less, as one with a fee does, is refused.
    fn collect(self: StoragePath<Mutable<Vault>>, asset: Asset, amount: u64) {
        if amount == 0 {
            return;
        }
        let (token, value) = enter(self, asset, amount);
        let this = get_contract_address();
        let before = token.balance_of(this);
        assert(token.transfer_from(get_caller_address(), this, value), 'the transfer failed');
        assert(token.balance_of(this) == before + value, 'the deposit arrived short');
        self.busy.write(false);
    }

    fn pay(self: StoragePath<Mutable<Vault>>, asset: Asset, to: ContractAddress, amount: u64) {
        if amount == 0 {
            return;
        }
        let (token, value) = enter(self, asset, amount);
        let this = get_contract_address();
        let before = token.balance_of(this);
        assert(token.transfer(to, value), 'the transfer failed');
        assert(token.balance_of(this) + value >= before, 'the token took too much');
        self.busy.write(false);
    }
}

fn enter(
    vault: StoragePath<Mutable<Vault>>, asset: Asset, amount: u64,
) -> (ITokenDispatcher, u256) {
    assert(!vault.busy.read(), 'a transfer is under way');
    vault.busy.write(true);
    (ITokenDispatcher { contract_address: asset.token }, amount.into() * asset.unit.into())
}
