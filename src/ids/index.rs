//! The hash table behind text ids.
//!
//! A large table misses the cache on nearly every lookup, and a general-purpose map would wait for
//! those misses one at a time. This one works on a group of ids at once, so that they overlap. An id
//! of up to 11 bytes sits in its slot, and costs one miss. With `hashbrown` in its place, reading
//! 5 M edges takes 1.6 times the CPU time with text ids, and 1.8 times with numbers.
//!
//! Most graphs number their nodes, so a plain number that is not much above the count of ids is
//! kept in an array instead, which is twice as fast. `007` is no plain number.

use std::hash::BuildHasher;

use foldhash::quality::RandomState;

use super::Texts;
use crate::error::Result;
use crate::runtime::memory;

/// The position of an id that is not in the table.
pub const ABSENT: u32 = u32::MAX;

const GROUP: usize = 64;
const SHORT: usize = 11;
/// In a key's top byte, where a short id has its length.
const LONG: u32 = 0xFF << 24;
const NUMBER: u32 = 0xFE << 24;
/// A long id's slot holds its offset above this many bits of its length.
const LENGTH_BITS: u32 = 20;
const LENGTH_MASK: u64 = (1 << LENGTH_BITS) - 1;

/// The low word is a short id's head, or where a long id is. The high word is the key's tail, above
/// the position plus one. All zeros is empty.
type Slot = [u64; 2];

struct Key<'a> {
    id: &'a [u8],
    /// A small number is its own hash.
    hash: u64,
    head: u64,
    /// A short id's length and last bytes, or `LONG` and some of the hash, or `NUMBER`.
    tail: u32,
}

pub struct Index {
    /// A power of two in length, and at most half full.
    slots: Vec<Slot>,
    filled: usize,
    /// The position plus one of each small number. It is empty if the ids had none.
    numbers: Vec<u32>,
    hasher: RandomState,
}

impl Default for Index {
    fn default() -> Self {
        Self { slots: vec![[0; 2]], filled: 0, numbers: Vec::new(), hasher: RandomState::default() }
    }
}

impl Index {
    /// Indexes `texts`, with room for `more`.
    pub fn of(texts: &Texts, more: usize) -> Result<Self> {
        let limit = (4 * (texts.len() + more)).next_power_of_two();
        let small = texts.iter().filter_map(|id| small_number(id, limit)).count();
        let slots = memory::zeros((2 * (texts.len() - small + more)).next_power_of_two())?;
        let numbers = memory::zeros(if small > 0 { limit } else { 0 })?;
        let mut index = Self { slots, numbers, ..Self::default() };
        let (mut ids, mut keys, mut position) = (texts.iter(), Vec::new(), 0);
        while index.next_group(texts, &mut ids, &mut keys) {
            for key in &keys {
                if let (slot, ABSENT) = index.probe(texts, key) {
                    index.fill(slot, key, texts, position);
                }
                position += 1;
            }
        }
        Ok(index)
    }

    /// Appends the position of each id, or [`ABSENT`].
    pub fn find(&self, texts: &Texts, ids: &[&[u8]], positions: &mut Vec<u32>) {
        let (mut keys, mut numbers) = (Vec::new(), Vec::with_capacity(GROUP));
        for group in ids.chunks(GROUP) {
            // A group of nothing but small numbers needs no keys.
            numbers.clear();
            let small = group.iter().map_while(|id| small_number(id, self.numbers.len()));
            numbers.extend(small.inspect(|&at| memory::prefetch(&self.numbers, at)));
            if numbers.len() == group.len() {
                positions.extend(numbers.iter().map(|&at| self.numbers[at].wrapping_sub(1)));
            } else {
                self.next_group(texts, &mut group.iter().copied(), &mut keys);
                positions.extend(keys.iter().map(|key| self.probe(texts, key).1));
            }
        }
    }

    /// Reports the position of each id, after adding it to `texts` if it is new.
    pub fn add<'a>(
        &mut self,
        texts: &mut Texts,
        mut ids: impl Iterator<Item = &'a [u8]>,
        mut added: impl FnMut(u32),
    ) -> Result<()> {
        let mut keys = Vec::with_capacity(GROUP);
        loop {
            if 2 * (self.filled + GROUP) > self.slots.len() {
                // Free the old table first: the new one is made from the texts.
                *self = Self::default();
                *self = Self::of(texts, 2 * GROUP)?;
            }
            if !self.next_group(texts, &mut ids, &mut keys) {
                return Ok(());
            }
            for key in &keys {
                let (slot, mut position) = self.probe(texts, key);
                if position == ABSENT {
                    position = texts.len() as u32;
                    texts.push(key.id);
                    self.fill(slot, key, texts, position);
                }
                added(position);
            }
        }
    }

    /// Takes the next ids, and brings what their lookups will read into the cache.
    #[inline]
    fn next_group<'a>(
        &self,
        texts: &Texts,
        ids: &mut impl Iterator<Item = &'a [u8]>,
        keys: &mut Vec<Key<'a>>,
    ) -> bool {
        keys.clear();
        let first_slot = |key: &Key| key.hash as usize & (self.slots.len() - 1);
        keys.extend(ids.take(GROUP).map(|id| self.key(id)).inspect(|key| match key.tail {
            NUMBER => memory::prefetch(&self.numbers, key.hash as usize),
            _ => memory::prefetch(&self.slots, first_slot(key)),
        }));
        for key in keys.iter().filter(|key| key.tail >= LONG) {
            let start = (self.slots[first_slot(key)][0] >> LENGTH_BITS) as usize;
            memory::prefetch(texts.bytes(), start);
            memory::prefetch(texts.bytes(), start + key.id.len() - 1);
        }
        !keys.is_empty()
    }

    #[inline(always)]
    fn key<'a>(&self, id: &'a [u8]) -> Key<'a> {
        if let Some(number) = small_number(id, self.numbers.len()) {
            return Key { id, hash: number as u64, head: 0, tail: NUMBER };
        }
        let len = id.len();
        let word = |at: usize| u32::from_le_bytes(id[at..at + 4].try_into().expect("four bytes"));
        let join = |low: u32, high: u32| u64::from(low) | u64::from(high) << 32;
        // The pieces overlap, but together with the length they determine the id.
        let (head, last) = match len {
            0 => (0, 0),
            1..4 => (join(u32::from_le_bytes([id[0], id[len / 2], id[len - 1], 0]), 0), 0),
            4..=SHORT => (join(word(0), word(len.min(8) - 4)), word(len - 4) >> 8),
            _ => {
                let hash = self.hasher.hash_one(id);
                return Key { id, hash, head: 0, tail: LONG | (hash >> 40) as u32 };
            }
        };
        let tail = (len as u32) << 24 | last;
        Key { id, hash: self.hasher.hash_one((head, tail)), head, tail }
    }

    /// The slot that has this key or would get it, and the position that it holds.
    #[inline(always)]
    fn probe(&self, texts: &Texts, key: &Key) -> (usize, u32) {
        let mut slot = key.hash as usize;
        if key.tail == NUMBER {
            return (slot, self.numbers[slot].wrapping_sub(1));
        }
        loop {
            slot &= self.slots.len() - 1;
            let [head, rest] = self.slots[slot];
            let position = (rest as u32).wrapping_sub(1);
            let is_same_id = || match head & LENGTH_MASK {
                _ if key.tail < LONG => head == key.head,
                LENGTH_MASK => texts.get(position as usize) == key.id,
                len => &texts.bytes()[(head >> LENGTH_BITS) as usize..][..len as usize] == key.id,
            };
            if rest == 0 || ((rest >> 32) as u32 == key.tail && is_same_id()) {
                return (slot, position);
            }
            slot += 1;
        }
    }

    #[inline]
    fn fill(&mut self, slot: usize, key: &Key, texts: &Texts, position: u32) {
        if key.tail == NUMBER {
            self.numbers[slot] = position + 1;
            return;
        }
        self.filled += 1;
        let head = if key.tail < LONG {
            key.head
        } else {
            texts.offsets()[position as usize] << LENGTH_BITS | LENGTH_MASK.min(key.id.len() as u64)
        };
        self.slots[slot] = [head, u64::from(key.tail) << 32 | u64::from(position + 1)];
    }
}

/// The id as a number, if it is a plain one below `limit`.
#[inline(always)]
fn small_number(id: &[u8], limit: usize) -> Option<usize> {
    if limit == 0 || id.len() > 9 || matches!(id, [] | [b'0', _, ..]) {
        return None;
    }
    let (mut number, mut are_digits) = (0, true);
    for digit in id.iter().map(|byte| usize::from(byte.wrapping_sub(b'0'))) {
        (number, are_digits) = (10 * number + digit, are_digits & (digit < 10));
    }
    (are_digits && number < limit).then_some(number)
}
