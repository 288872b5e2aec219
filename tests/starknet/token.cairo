//! A token that misbehaves on request. It needs no approvals.

#[starknet::contract]
mod Token {
    use starknet::storage::{
        Map, MutableVecTrait, StorageMapReadAccess, StorageMapWriteAccess, StoragePointerReadAccess,
        StoragePointerWriteAccess, Vec,
    };
    use starknet::syscalls::call_contract_syscall;
    use starknet::{ContractAddress, SyscallResultTrait, get_caller_address};

    #[storage]
    struct Storage {
        balances: Map<ContractAddress, u256>,
        blocked: Map<ContractAddress, bool>,
        /// Kept back from the recipient.
        fee_within: u256,
        /// Taken from the sender as well.
        fee_on_top: u256,
        silent_failure: bool,
        /// The next transfer first calls its caller back with this.
        selector: felt252,
        calldata: Vec<felt252>,
    }

    #[external(v0)]
    fn mint(ref self: ContractState, to: ContractAddress, amount: u256) {
        self.balances.write(to, self.balances.read(to) + amount);
    }

    #[external(v0)]
    fn block(ref self: ContractState, account: ContractAddress, blocked: bool) {
        self.blocked.write(account, blocked);
    }

    #[external(v0)]
    fn behave(ref self: ContractState, within: u128, on_top: u128, silent_failure: bool) {
        self.fee_within.write(within.into());
        self.fee_on_top.write(on_top.into());
        self.silent_failure.write(silent_failure);
    }

    #[external(v0)]
    fn reenter(ref self: ContractState, selector: felt252, calldata: Span<felt252>) {
        self.selector.write(selector);
        while self.calldata.pop().is_some() {}
        for felt in calldata {
            self.calldata.push(*felt);
        }
    }

    #[external(v0)]
    fn approve(ref self: ContractState, spender: ContractAddress, amount: u256) -> bool {
        true
    }

    #[external(v0)]
    fn balance_of(self: @ContractState, account: ContractAddress) -> u256 {
        self.balances.read(account)
    }

    #[external(v0)]
    fn transfer(ref self: ContractState, to: ContractAddress, amount: u256) -> bool {
        transfer_from(ref self, get_caller_address(), to, amount)
    }

    #[external(v0)]
    fn transfer_from(
        ref self: ContractState, from: ContractAddress, to: ContractAddress, amount: u256,
    ) -> bool {
        assert(!self.blocked.read(to), 'the recipient is blocked');
        if self.silent_failure.read() {
            return false;
        }
        call_back(ref self);
        self.balances.write(from, self.balances.read(from) - amount - self.fee_on_top.read());
        self.balances.write(to, self.balances.read(to) + amount - self.fee_within.read());
        true
    }

    fn call_back(ref self: ContractState) {
        let selector = self.selector.read();
        if selector == 0 {
            return;
        }
        self.selector.write(0);
        let mut calldata = array![];
        for index in 0..self.calldata.len() {
            calldata.append(self.calldata[index].read());
        }
        call_contract_syscall(get_caller_address(), selector, calldata.span()).unwrap_syscall();
    }
}
