//! The cells of a few rows as text, made a column at a time and then joined.
//!
//! A short cell has a slot of a fixed size. Copying a whole slot is quicker than copying its text,
//! and no cell has to wait for the length of the one before.

use std::ops::Range;

use crate::ids::Texts;

pub const SLOT_BYTES: usize = 32;

/// Slots are changed in place: one that was built elsewhere and moved would stall the processor.
#[derive(Clone, Copy, Default)]
pub struct Slot {
    pub bytes: [u8; SLOT_BYTES],
    /// A longer text than `bytes` can hold is the next one in a list of its column.
    pub len: usize,
}

impl Slot {
    /// Takes the text at `span`, or adds it to `long`.
    #[inline(always)]
    pub fn set(&mut self, bytes: &[u8], span: Range<usize>, long: &mut Texts) {
        self.len = span.len();
        match bytes[span.start..].first_chunk() {
            _ if span.len() > SLOT_BYTES => long.push(&bytes[span]),
            Some(more) => self.bytes = *more,
            None => self.bytes[..span.len()].copy_from_slice(&bytes[span]),
        }
    }

    #[inline(always)]
    pub fn copy(&mut self, text: &[u8], long: &mut Texts) {
        self.set(text, 0..text.len(), long);
    }
}

/// Appends rows of cells. `long` has each column's texts that are too long for their slots.
pub fn join(slots: &[Slot], long: &[Texts], separator: u8, text: &mut Vec<u8>) {
    let mut end = text.len();
    text.resize(end + slots.iter().map(|slot| slot.len + 1).sum::<usize>() + SLOT_BYTES, 0);
    let (out, mut long) = (&mut text[..], long.iter().map(Texts::iter).collect::<Vec<_>>());
    for row in slots.chunks(long.len()) {
        for (slot, long) in row.iter().zip(&mut long) {
            if slot.len <= SLOT_BYTES {
                let cell = &mut out[end..=end + SLOT_BYTES];
                cell[..SLOT_BYTES].copy_from_slice(&slot.bytes);
                cell[slot.len] = separator;
            } else {
                out[end..end + slot.len].copy_from_slice(long.next().expect("it was listed"));
                out[end + slot.len] = separator;
            }
            end += slot.len + 1;
        }
        out[end - 1] = b'\n';
    }
    text.truncate(end);
}
