//! A vector for every row of the graph, which knows the rows that may be other than zero.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::lanes::{ROW_BYTES, Real};
use crate::error::Result;
use crate::runtime::memory;

#[derive(Clone)]
pub enum Rows {
    All,
    /// Ascending.
    Listed(Arc<Vec<u32>>),
}

impl Rows {
    pub fn union(&self, other: &Self, marks: &mut Marks) -> Self {
        let (Self::Listed(these), Self::Listed(those)) = (self, other) else { return Self::All };
        if Arc::ptr_eq(these, those) {
            return self.clone();
        }
        these.iter().chain(those.iter()).for_each(|&row| marks.mark(row));
        Self::Listed(marks.drain().into())
    }

    /// Those within `range`.
    pub fn part(&self, range: Range<usize>) -> Part<'_> {
        let Self::Listed(rows) = self else { return Part { range, listed: None } };
        let find = |bound: usize| rows.partition_point(|&row| (row as usize) < bound);
        Part { listed: Some(&rows[find(range.start)..find(range.end)]), range }
    }
}

/// One task's rows: all of a range, or those listed.
#[derive(Clone)]
pub struct Part<'a> {
    pub range: Range<usize>,
    pub listed: Option<&'a [u32]>,
}

impl Part<'_> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.listed.map_or(self.range.len(), <[u32]>::len)
    }

    #[inline(always)]
    pub fn row(&self, index: usize) -> usize {
        self.listed.map_or(self.range.start + index, |rows| rows[index] as usize)
    }
}

/// A set of numbers that gives them back in order, far faster than sorting them.
pub struct Marks(Vec<u64>);

impl Marks {
    pub fn new(bound: usize) -> Self {
        Self(vec![0; bound.div_ceil(64)])
    }

    #[inline(always)]
    pub fn mark(&mut self, number: u32) {
        self.0[number as usize / 64] |= 1 << (number % 64);
    }

    pub fn drain(&mut self) -> Vec<u32> {
        const BLOCK: usize = 16;
        let mut numbers = Vec::new();
        for (block, words) in self.0.chunks_mut(BLOCK).enumerate() {
            if words.iter().fold(0, |any, word| any | word) == 0 {
                continue;
            }
            for (index, word) in words.iter_mut().enumerate() {
                while *word != 0 {
                    numbers.push(((block * BLOCK + index) * 64) as u32 + word.trailing_zeros());
                    *word &= *word - 1;
                }
            }
        }
        numbers.shrink_to_fit();
        numbers
    }
}

pub struct Plane<T> {
    storage: Vec<T>,
    /// The part of `storage` in use. It starts on a cache line, so that no row straddles two.
    used: Range<usize>,
    lanes: usize,
    /// Every other row is zero.
    pub rows: Rows,
}

impl<T: Real> Plane<T> {
    pub fn new(row_count: usize, lanes: usize) -> Result<Self> {
        let storage: Vec<T> = memory::zeros(row_count * lanes + ROW_BYTES[0] / size_of::<T>())?;
        let start = storage.as_ptr().addr().wrapping_neg() % ROW_BYTES[0] / size_of::<T>();
        let used = start..start + row_count * lanes;
        Ok(Self { storage, used, lanes, rows: Rows::Listed(Arc::default()) })
    }

    /// Makes the plane serve a tile that is as wide as its last one, or narrower.
    pub fn narrow(&mut self, lanes: usize) {
        if lanes != self.lanes {
            self.used.end = self.used.start + self.used.len() / self.lanes * lanes;
            (self.lanes, self.rows) = (lanes, Rows::All);
        }
    }

    /// Zeroes the plane, in which the caller may then write `rows`.
    pub fn clear(&mut self, rows: Rows) {
        let lanes = self.lanes;
        match std::mem::replace(&mut self.rows, rows) {
            Rows::All => self.values_mut().par_chunks_mut(1 << 19).for_each(bytemuck::fill_zeroes),
            Rows::Listed(rows) => {
                let blocks: &mut [[u8; 16]] = bytemuck::cast_slice_mut(self.values_mut());
                match lanes * size_of::<T>() / 16 {
                    1 => zero_rows::<1>(blocks, &rows),
                    2 => zero_rows::<2>(blocks, &rows),
                    _ => zero_rows::<4>(blocks, &rows),
                }
            }
        }
    }

    /// As `clear`, for a caller that will overwrite every one of `rows`.
    pub fn prepare(&mut self, rows: Rows) {
        match rows {
            Rows::All => self.rows = rows,
            Rows::Listed(_) => self.clear(rows),
        }
    }

    pub fn values(&self) -> &[T] {
        &self.storage[self.used.clone()]
    }

    pub fn values_mut(&mut self) -> &mut [T] {
        &mut self.storage[self.used.clone()]
    }

    /// The values of each range of rows. The ranges must follow one another from row 0.
    pub fn split<'a>(
        &'a mut self,
        ranges: &'a [Range<usize>],
    ) -> impl Iterator<Item = &'a mut [T]> {
        let (lanes, mut rest) = (self.lanes, self.values_mut());
        ranges.iter().map_while(move |range| rest.split_off_mut(..range.len() * lanes))
    }
}

/// With a width known to the compiler, a row is a store and not a call of `memset`.
fn zero_rows<const BLOCKS: usize>(blocks: &mut [[u8; 16]], rows: &[u32]) {
    let (plane, _) = blocks.as_chunks_mut::<BLOCKS>();
    rows.iter().for_each(|&row| plane[row as usize] = [[0; 16]; BLOCKS]);
}
