//! The interpreter of the portable program (docs/program.md), as `assembly.py` lays it out.
//!
//! Word arithmetic is unchecked, since the compiler proves that it stays below 2^128. A program
//! that breaks that promise gets nonsense, and the referee checks whatever comes out.

use core::dict::Felt252Dict;
use core::nullable::{FromNullableResult, match_nullable};
use crate::bytes::{Bytes, Reader, Writer, number, sha256};
use crate::program::{Instruction, Op, Program, read_header, read_line, read_string, read_word};
use crate::signed::{GameState, Position};

/// The first register that is a variable. The entry's parameters come first, in their order.
const ENTRY: felt252 = 0x2000;
const FIRST_LINE: felt252 = 1;
const REFUSAL: felt252 = 'illegal move';

#[derive(Destruct)]
struct Machine {
    /// Each value less its register's number. So a register that is never written reads as its
    /// own number, and small constants need no loading.
    words: Felt252Dict<felt252>,
    strings: Felt252Dict<Nullable<Bytes>>,
    /// The lines decoded so far.
    lines: Felt252Dict<Nullable<Span<Instruction>>>,
    /// What an unfinished `Concat` has joined.
    joined: Array<u8>,
}

/// The position after `move`. Fails if the move is illegal.
pub fn run_move(program: Program, channel: u256, before: GameState, move: Bytes) -> Position {
    let mut machine = start(program, channel, before, move);
    let mut at = FIRST_LINE;
    let halt = loop {
        match machine.run_line(program, at) {
            Exit::Onward => at += 1,
            Exit::Jump(target) => at = target,
            Exit::Halt(instruction) => { break instruction; },
        }
    };
    Position {
        moves: before.position.moves + 1,
        turn: machine.word(*halt.a).try_into().expect('a bad result'),
        share_a: machine.word(*halt.b).try_into().expect('a bad result'),
        state: machine.string(*halt.c),
    }
}

fn start(program: Program, channel: u256, before: GameState, move: Bytes) -> Machine {
    let GameState { setup, position } = before;
    let header = read_header(program);
    assert(setup.terms.len() == header.terms_size, REFUSAL);
    assert(position.state.len() == header.state_size, REFUSAL);
    assert(move.len() <= header.max_move_size, REFUSAL);
    let mut id = array![];
    id.put_u256(channel);
    let mut padded = array![];
    padded.put(move);
    for _ in move.len()..header.max_move_size {
        padded.append(0);
    }
    let mut machine = Machine {
        words: Default::default(),
        strings: Default::default(),
        lines: Default::default(),
        joined: array![],
    };
    machine.set_word(ENTRY, setup.number.into());
    machine.set_word(ENTRY + 1, setup.stakes.a.into());
    machine.set_word(ENTRY + 2, setup.stakes.b.into());
    machine.set_word(ENTRY + 3, position.moves.into());
    machine.set_word(ENTRY + 4, position.turn.into());
    machine.set_word(ENTRY + 5, move.len().into());
    machine.set_string(ENTRY + 6, id.span());
    machine.set_string(ENTRY + 7, setup.terms);
    machine.set_string(ENTRY + 8, position.state);
    machine.set_string(ENTRY + 9, padded.span());
    machine
}

/// How a line was left.
#[derive(Drop)]
enum Exit {
    Onward,
    Jump: felt252,
    Halt: @Instruction,
}

#[generate_trait]
impl Running of Run {
    fn run_line(ref self: Machine, program: Program, at: felt252) -> Exit {
        let mut line = self.line(program, at);
        loop {
            let Some(instruction) = line.pop_front() else {
                break Exit::Onward;
            };
            let Instruction { op, a, b, c, d } = *instruction;
            match op {
                Op::Padding => {},
                Op::Copy => self.set_word(d, self.word(a)),
                Op::Add => self.set_word(d, self.word(a) + self.word(b)),
                Op::Sub => self.set_word(d, self.word(a) - self.word(b)),
                Op::Mul => self.set_word(d, self.word(a) * self.word(b)),
                Op::Div => self.set_word(d, (self.integer(a) / self.integer(b)).into()),
                Op::Mod => self.set_word(d, (self.integer(a) % self.integer(b)).into()),
                Op::And => self.set_word(d, (self.integer(a) & self.integer(b)).into()),
                Op::Or => self.set_word(d, (self.integer(a) | self.integer(b)).into()),
                Op::Xor => self.set_word(d, (self.integer(a) ^ self.integer(b)).into()),
                Op::Eq => self.set_word(d, (self.word(a) == self.word(b)).into()),
                Op::Ne => self.set_word(d, (self.word(a) != self.word(b)).into()),
                Op::Lt => self.set_word(d, (self.integer(a) < self.integer(b)).into()),
                Op::Le => self.set_word(d, (self.integer(a) <= self.integer(b)).into()),
                Op::Pow2 => self.set_word(d, pow2(self.offset(a))),
                Op::Select => {
                    let chosen = if self.word(a) != 0 {
                        b
                    } else {
                        c
                    };
                    self.set_word(d, self.word(chosen));
                },
                Op::Read => self.set_word(d, number(self.string(b).slice(self.offset(c), size(a)))),
                Op::Same => self.set_word(d, (self.string(a) == self.string(b)).into()),
                Op::Clone => self.set_string(d, self.string(a)),
                Op::Bytes => self.set_string(d, spell(self.integer(b), size(a))),
                Op::Slice => self.set_string(d, self.string(b).slice(self.offset(c), size(a))),
                Op::Splice => self
                    .set_string(d, splice(self.string(a), self.offset(b), self.string(c))),
                Op::Concat => self.concat(a, b, c, d),
                Op::Sort => self.set_string(d, sort(self.string(c), size(a), descending: b != 0)),
                Op::Sha256 => self.set_string(d, hash(self.string(a))),
                Op::Word => self.set_word(d, read_word(program, a)),
                Op::String => self.set_string(d, read_string(program, a, size(b))),
                Op::Require => assert(self.word(a) != 0, REFUSAL),
                Op::If => { if self.word(b) == 0 {
                    break Exit::Jump(a);
                } },
                Op::Next => {
                    let round = self.word(d) + 1;
                    self.set_word(d, round);
                    if round != self.word(b) {
                        break Exit::Jump(a);
                    }
                },
                Op::Jump => { break Exit::Jump(self.word(a)); },
                Op::Halt => { break Exit::Halt(instruction); },
            }
        }
    }

    fn line(ref self: Machine, program: Program, at: felt252) -> Span<Instruction> {
        match match_nullable(self.lines.get(at)) {
            FromNullableResult::NotNull(line) => line.unbox(),
            FromNullableResult::Null => {
                let line = read_line(program, at);
                self.lines.insert(at, NullableTrait::new(line));
                line
            },
        }
    }

    /// Joins three strings. With no `d`, the next `Concat` carries on from them.
    fn concat(ref self: Machine, a: felt252, b: felt252, c: felt252, d: felt252) {
        let (first, second, third) = (self.string(a), self.string(b), self.string(c));
        self.joined.put(first);
        self.joined.put(second);
        self.joined.put(third);
        if d != 0 {
            let joined = self.joined.span();
            self.joined = array![];
            self.set_string(d, joined);
        }
    }
}

#[generate_trait]
impl RegisterAccess of Registers {
    #[inline(always)]
    fn word(ref self: Machine, register: felt252) -> felt252 {
        self.words.get(register) + register
    }

    #[inline(always)]
    fn set_word(ref self: Machine, register: felt252, value: felt252) {
        self.words.insert(register, value - register);
    }

    #[inline(always)]
    fn integer(ref self: Machine, register: felt252) -> u128 {
        self.word(register).try_into().expect(REFUSAL)
    }

    #[inline(always)]
    fn offset(ref self: Machine, register: felt252) -> u32 {
        self.word(register).try_into().expect(REFUSAL)
    }

    /// A register that was never written is empty.
    #[inline(always)]
    fn string(ref self: Machine, register: felt252) -> Bytes {
        self.strings.get(register).deref_or([].span())
    }

    #[inline(always)]
    fn set_string(ref self: Machine, register: felt252, value: Bytes) {
        self.strings.insert(register, NullableTrait::new(value));
    }
}

fn size(literal: felt252) -> u32 {
    literal.try_into().unwrap()
}

/// From tables, for a tenth of the cost of the core library's `pow`.
fn pow2(exponent: u32) -> felt252 {
    const BITS: [felt252; 16] = [
        0x1, 0x2, 0x4, 0x8, 0x10, 0x20, 0x40, 0x80, 0x100, 0x200, 0x400, 0x800, 0x1000, 0x2000,
        0x4000, 0x8000,
    ];
    const SIXTEENS: [felt252; 8] = [
        0x1, 0x1_0000, 0x1_0000_0000, 0x1_0000_0000_0000, 0x1_0000_0000_0000_0000,
        0x1_0000_0000_0000_0000_0000, 0x1_0000_0000_0000_0000_0000_0000,
        0x1_0000_0000_0000_0000_0000_0000_0000,
    ];
    let (sixteens, bits) = DivRem::div_rem(exponent, 16);
    *SIXTEENS.span()[sixteens] * *BITS.span()[bits]
}

fn spell(value: u128, width: u32) -> Bytes {
    let mut out = array![];
    out.put_number(value, width);
    out.span()
}

fn hash(string: Bytes) -> Bytes {
    let mut out = array![];
    out.put_u256(sha256(string));
    out.span()
}

fn splice(mut string: Bytes, offset: u32, piece: Bytes) -> Bytes {
    let mut out = array![];
    out.put(string.take(offset));
    out.put(piece);
    string.take(piece.len());
    out.put(string);
    out.span()
}

/// An element of a string being sorted.
#[derive(Copy, Drop)]
struct Item {
    value: u128,
    bytes: Bytes,
}

fn sort(mut string: Bytes, width: u32, descending: bool) -> Bytes {
    let mut items = array![];
    while !string.is_empty() {
        let bytes = string.take(width);
        items.append(Item { value: number(bytes).try_into().expect(REFUSAL), bytes });
    }
    let mut out = array![];
    for item in merge_sort(items.span(), descending) {
        out.append_span(*item.bytes);
    }
    out.span()
}

fn merge_sort(items: Span<Item>, descending: bool) -> Span<Item> {
    let half = items.len() / 2;
    if half == 0 {
        return items;
    }
    let mut left = merge_sort(items.slice(0, half), descending);
    let mut right = merge_sort(items.slice(half, items.len() - half), descending);
    let mut merged = array![];
    while !left.is_empty() && !right.is_empty() {
        let next = if (*left[0].value < *right[0].value) == descending {
            right.pop_front()
        } else {
            left.pop_front()
        };
        merged.append(*next.unwrap());
    }
    merged.append_span(left);
    merged.append_span(right);
    merged.span()
}
