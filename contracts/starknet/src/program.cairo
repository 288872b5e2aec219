//! A program in storage: a row of slots, named by their Poseidon hash.
//!
//! Slot 0 is the header. Lines of up to four instructions follow, then constants. A move reads
//! only the lines that it reaches.

use core::poseidon::poseidon_hash_span;
use starknet::storage::{
    Map, Mutable, StorageMapReadAccess, StorageMapWriteAccess, StoragePath, StoragePathEntry,
};
use crate::bytes::{Bytes, Writer};

pub type Slots = Map<felt252, felt252>;
pub type Program = StoragePath<Slots>;

#[derive(Copy, Drop)]
pub enum Op {
    Padding,
    Copy,
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    And,
    Or,
    Xor,
    Eq,
    Ne,
    Lt,
    Le,
    Pow2,
    Select,
    Read,
    Same,
    Clone,
    Bytes,
    Slice,
    Splice,
    Concat,
    Sort,
    Sha256,
    Require,
    If,
    Next,
    Jump,
    Word,
    String,
    Halt,
}

const OPS: [Op; 32] = [
    Op::Padding, Op::Copy, Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Mod, Op::And, Op::Or, Op::Xor,
    Op::Eq, Op::Ne, Op::Lt, Op::Le, Op::Pow2, Op::Select, Op::Read, Op::Same, Op::Clone, Op::Bytes,
    Op::Slice, Op::Splice, Op::Concat, Op::Sort, Op::Sha256, Op::Require, Op::If, Op::Next,
    Op::Jump, Op::Word, Op::String, Op::Halt,
];

/// 61 bits: from the top, four operands of 14 and the operation. `d` is the register written.
#[derive(Copy, Drop)]
pub struct Instruction {
    pub op: Op,
    pub a: felt252,
    pub b: felt252,
    pub c: felt252,
    pub d: felt252,
}

/// The sizes of a program's inputs, in bytes.
#[derive(Copy, Drop)]
pub struct Header {
    pub terms_size: u32,
    pub state_size: u32,
    pub max_move_size: u32,
}

/// Anyone may register anything: a program can only share out the pots of those who chose it.
pub fn register(programs: StoragePath<Mutable<Map<felt252, Slots>>>, slots: Span<felt252>) {
    let program = programs.entry(poseidon_hash_span(slots));
    if program.read(0) != 0 {
        return;
    }
    let mut index = 0;
    for slot in slots {
        program.write(index, *slot);
        index += 1;
    }
}

pub fn is_registered(program: Program) -> bool {
    program.read(0) != 0
}

/// From the top: a mark, so that the slot is never zero, and three sizes of 16 bits.
pub fn read_header(program: Program) -> Header {
    let slot: u64 = program.read(0).try_into().expect('bad header');
    let (rest, max_move_size) = DivRem::div_rem(slot, 0x10000);
    let (rest, state_size) = DivRem::div_rem(rest, 0x10000);
    let (mark, terms_size) = DivRem::div_rem(rest, 0x10000);
    assert(mark == 1, 'the program is not registered');
    Header {
        terms_size: terms_size.try_into().unwrap(),
        state_size: state_size.try_into().unwrap(),
        max_move_size: max_move_size.try_into().unwrap(),
    }
}

/// Each 128-bit half of the slot holds two instructions, the earlier one lower.
pub fn read_line(program: Program, index: felt252) -> Span<Instruction> {
    let slot: u256 = program.read(index).into();
    assert(slot.low != 0, 'no such line');
    let mut line = array![];
    decode_pair(ref line, slot.low);
    decode_pair(ref line, slot.high);
    line.span()
}

pub fn read_word(program: Program, index: felt252) -> felt252 {
    program.read(index)
}

/// A constant string takes a slot for every 16 bytes.
pub fn read_string(program: Program, mut index: felt252, mut size: u32) -> Bytes {
    let mut string = array![];
    while size != 0 {
        let width = core::cmp::min(size, 16);
        string.put_number(program.read(index).try_into().unwrap(), width);
        index += 1;
        size -= width;
    }
    string.span()
}

fn decode_pair(ref line: Array<Instruction>, pair: u128) {
    if pair == 0 {
        return;
    }
    let (second, first) = DivRem::div_rem(pair, 0x2000000000000000);
    line.append(decode(first));
    if second != 0 {
        line.append(decode(second));
    }
}

fn decode(bits: u128) -> Instruction {
    let bits: u64 = bits.try_into().unwrap();
    let (rest, code) = DivRem::div_rem(bits, 32);
    let (rest, d) = DivRem::div_rem(rest, 0x4000);
    let (rest, c) = DivRem::div_rem(rest, 0x4000);
    let (a, b) = DivRem::div_rem(rest, 0x4000);
    let op = *OPS.span()[code.try_into().unwrap()];
    Instruction { op, a: a.into(), b: b.into(), c: c.into(), d: d.into() }
}
