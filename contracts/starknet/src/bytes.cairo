//! Byte strings. They travel as a `ByteArray` and are worked on one byte to a cell.
//! Numbers in them are big-endian.

#[feature("byte-span")]
use core::byte_array::ToByteSpanTrait;
use core::hash::HashStateTrait;
use core::poseidon::PoseidonTrait;
use core::sha256::compute_sha256_u32_array;

pub type Bytes = Span<u8>;

const BYTES_IN_FELT: u32 = 31;

#[feature("byte-span")]
pub fn unpack(packed: @ByteArray) -> Bytes {
    let mut bytes = array![];
    for byte in packed.span() {
        bytes.append(byte);
    }
    bytes.span()
}

pub fn pack(mut bytes: Bytes) -> ByteArray {
    let mut packed: ByteArray = Default::default();
    while !bytes.is_empty() {
        let chunk = bytes.take_at_most(BYTES_IN_FELT);
        packed.append_word(number(chunk), chunk.len());
    }
    packed
}

/// The number that at most 31 bytes spell.
pub fn number(bytes: Bytes) -> felt252 {
    let mut value = 0;
    for byte in bytes {
        value = value * 256 + (*byte).into();
    }
    value
}

/// What the contract stores in place of the bytes themselves. Far cheaper than SHA-256.
pub fn fingerprint(mut bytes: Bytes) -> felt252 {
    let mut hash = PoseidonTrait::new().update(bytes.len().into());
    while !bytes.is_empty() {
        hash = hash.update(number(bytes.take_at_most(BYTES_IN_FELT)));
    }
    hash.finalize()
}

pub fn sha256(mut bytes: Bytes) -> u256 {
    let mut words: Array<u32> = array![];
    while let Some(four) = bytes.multi_pop_front::<4>() {
        let [a, b, c, d] = (*four).unbox();
        let word: felt252 = ((a.into() * 256 + b.into()) * 256 + c.into()) * 256 + d.into();
        words.append(word.try_into().unwrap());
    }
    let rest = number(bytes).try_into().unwrap();
    let [a, b, c, d, e, f, g, h] = compute_sha256_u32_array(words, rest, bytes.len());
    u256 { high: join(a, b, c, d), low: join(e, f, g, h) }
}

fn join(a: u32, b: u32, c: u32, d: u32) -> u128 {
    const SHIFT: felt252 = 0x100000000;
    (((a.into() * SHIFT + b.into()) * SHIFT + c.into()) * SHIFT + d.into()).try_into().unwrap()
}

/// Each method consumes what it reads, and fails if too little is left.
#[generate_trait]
pub impl Reading of Reader {
    fn take(ref self: Bytes, size: u32) -> Bytes {
        assert(size <= self.len(), 'truncated');
        let taken = self.slice(0, size);
        self = self.slice(size, self.len() - size);
        taken
    }

    fn take_at_most(ref self: Bytes, size: u32) -> Bytes {
        self.take(core::cmp::min(size, self.len()))
    }

    fn take_number<T, +TryInto<felt252, T>>(ref self: Bytes, size: u32) -> T {
        number(self.take(size)).try_into().unwrap()
    }

    fn take_u256(ref self: Bytes) -> u256 {
        let high = self.take_number(16);
        u256 { high, low: self.take_number(16) }
    }

    fn take_sized(ref self: Bytes) -> Bytes {
        let size = self.take_number(2);
        self.take(size)
    }
}

#[generate_trait]
pub impl Writing of Writer {
    /// Eight bytes a round, since a round costs more than a byte.
    fn put(ref self: Array<u8>, mut bytes: Bytes) {
        while let Some(eight) = bytes.multi_pop_front::<8>() {
            let [a, b, c, d, e, f, g, h] = (*eight).unbox();
            self.append(a);
            self.append(b);
            self.append(c);
            self.append(d);
            self.append(e);
            self.append(f);
            self.append(g);
            self.append(h);
        }
        self.append_span(bytes);
    }

    fn put_number(ref self: Array<u8>, value: u128, size: u32) {
        if size == 0 {
            return assert(value == 0, 'a number does not fit');
        }
        let (rest, last) = DivRem::div_rem(value, 256);
        self.put_number(rest, size - 1);
        self.append(last.try_into().unwrap());
    }

    fn put_u256(ref self: Array<u8>, value: u256) {
        self.put_number(value.high, 16);
        self.put_number(value.low, 16);
    }

    /// The two-byte length that goes before a field.
    fn put_size(ref self: Array<u8>, size: u32) {
        self.put_number(size.into(), 2);
    }
}
