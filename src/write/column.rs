//! A column of a table, and its cells as text.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use ndarray::ArrayView1;

use super::cells::{SLOT_BYTES, Slot};
use super::fraction;
use super::quoting::{as_cell, has_cell_end, has_plain_edges};
use crate::ids::Texts;

pub enum Column<'a> {
    /// Row `i` holds the text `picks[i]`, or nothing if that is -1.
    Text {
        texts: &'a Texts,
        picks: &'a [i64],
    },
    Signed(ArrayView1<'a, i64>),
    Unsigned(ArrayView1<'a, u64>),
    Single(ArrayView1<'a, f32>),
    Double(ArrayView1<'a, f64>),
}

impl Column<'_> {
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Text { picks, .. } => picks.len(),
            Self::Signed(numbers) => numbers.len(),
            Self::Unsigned(numbers) => numbers.len(),
            Self::Single(numbers) => numbers.len(),
            Self::Double(numbers) => numbers.len(),
        }
    }

    /// Texts that repeat, such as classes, are quoted and escaped once.
    pub(super) fn prepared(&self, escape: bool) -> Option<Texts> {
        let Self::Text { texts, picks } = self else { return None };
        let cells = texts.iter().map(|text| as_cell(text, escape));
        // With room after the last, each can be copied as a whole slot.
        let room = vec![0; SLOT_BYTES];
        (texts.len() * 16 <= picks.len()).then(|| cells.chain([room]).collect())
    }

    /// Sets `slots` to the cells of these rows.
    pub(super) fn format<'s>(
        &self,
        rows: Range<usize>,
        prepared: Option<&Texts>,
        escape: bool,
        slots: impl Iterator<Item = &'s mut Slot>,
        long: &mut Texts,
    ) {
        let cells = slots.zip(rows.clone());
        match self {
            Self::Text { texts, picks } => {
                let texts = prepared.unwrap_or(texts);
                let is_clean = prepared.is_none() && is_clean_run(texts, &picks[rows]);
                for (slot, row) in cells {
                    let Ok(pick) = usize::try_from(picks[row]) else {
                        slot.len = 0;
                        continue;
                    };
                    let text = texts.get(pick);
                    if prepared.is_some()
                        || has_plain_edges(text) && (is_clean || !has_cell_end(text))
                    {
                        slot.set(texts.bytes(), texts.span(pick), long);
                    } else {
                        slot.copy(&as_cell(text, escape), long);
                    }
                }
            }
            Self::Signed(all) => cells.for_each(|(slot, row)| integer(all[row], slot, long)),
            Self::Unsigned(all) => cells.for_each(|(slot, row)| integer(all[row], slot, long)),
            Self::Double(all) => cells.for_each(|(slot, row)| float(all[row], slot, long)),
            // Newer processors shift and count bits faster.
            Self::Single(all) => dispatch!(Level::new(), _ => {
                for (slot, row) in cells {
                    match fraction::format(all[row], &mut slot.bytes) {
                        Some(len) => slot.len = len,
                        None => float(all[row], slot, long),
                    }
                }
            }),
        }
    }
}

/// Whether the picks follow one another, so that one search can tell that none has a cell end.
fn is_clean_run(texts: &Texts, picks: &[i64]) -> bool {
    let (first, last) = (picks[0], picks[picks.len() - 1]);
    first >= 0
        && picks.iter().zip(&picks[1..]).fold(true, |all, (a, b)| all & (a + 1 == *b))
        && !has_cell_end(
            &texts.bytes()[texts.span(first as usize).start..texts.span(last as usize).end],
        )
}

fn integer(number: impl itoa::Integer, slot: &mut Slot, long: &mut Texts) {
    slot.copy(itoa::Buffer::new().format(number).as_bytes(), long);
}

/// The shortest text that reads back as the same number. NaN is an empty cell.
#[inline(always)]
fn float(number: impl zmij::Float + num_traits::Float, slot: &mut Slot, long: &mut Texts) {
    match number {
        _ if number.is_nan() => slot.len = 0,
        // Seeds and short walks give many of these.
        _ if number.is_zero() => slot.copy(b"0.0", long),
        _ if number == num_traits::one() => slot.copy(b"1.0", long),
        _ => slot.copy(zmij::Buffer::new().format(number).as_bytes(), long),
    }
}
