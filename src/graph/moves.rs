//! The two ways in which a matrix's values are moved: to other rows, and to the transpose.

use std::ops::Range;

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::Arcs;
use super::csr::row_tasks;
use crate::error::Result;
use crate::runtime::memory::{self, prefetch};
use crate::runtime::{Job, parts};

/// Moves the rows of a matrix, so that new row `i` is old row `picks[i]`.
pub struct Shuffle<'a> {
    from: &'a [u64],
    picks: &'a [u32],
    pub offsets: Vec<u64>,
    pub tasks: Vec<Range<usize>>,
    job: &'a Job,
}

impl<'a> Shuffle<'a> {
    pub fn new(from: &'a [u64], picks: &'a [u32], job: &'a Job) -> Self {
        let offsets = offsets(picks, |pick| from[pick + 1] - from[pick]);
        Self { from, picks, tasks: row_tasks(&offsets), offsets, job }
    }

    pub fn apply<T: Copy + Sync, U: Zeroable + Send>(
        &self,
        values: &[T],
        map: impl Fn(T) -> U + Sync,
    ) -> Result<Vec<U>> {
        let mut moved = with_room_for_padding(values.len())?;
        let len =
            |rows: &Range<usize>| (self.offsets[rows.end] - self.offsets[rows.start]) as usize;
        let parts: Vec<_> = parts::cut(&mut moved, self.tasks.iter().map(len)).collect();
        parts.into_par_iter().zip(&self.tasks).with_max_len(8).try_for_each(|(part, rows)| {
            let mut picked = Vec::with_capacity(part.len());
            pick_rows(self.from, values, &self.picks[rows.clone()], &mut picked);
            // Apart from the copy, so that many of these random reads are in flight at once.
            part.iter_mut().zip(picked).for_each(|(slot, value)| *slot = map(value));
            self.job.check()
        })?;
        Ok(moved)
    }
}

/// Moves each value to the row at the other end of its arc, taking the old rows in this `order`.
pub struct Reversal<'a> {
    pub arcs: &'a Arcs,
    pub order: &'a [u32],
    /// Of the new rows.
    pub offsets: &'a [u64],
    pub job: &'a Job,
}

impl Reversal<'_> {
    /// `pick(rows, values)` appends the values of the arcs of some old rows.
    pub fn apply<T: Zeroable + Copy>(&self, pick: impl Fn(&[u32], &mut Vec<T>)) -> Result<Vec<T>> {
        const AHEAD: usize = 16;
        let mut moved = with_room_for_padding(self.arcs.targets().len())?;
        let (mut next, mut targets, mut values) = (self.offsets.to_vec(), Vec::new(), Vec::new());
        for rows in self.order.chunks(1 << 9) {
            pick_rows(self.arcs.offsets(), self.arcs.targets(), rows, &mut targets);
            pick(rows, &mut values);
            for (arc, (&target, value)) in targets.iter().zip(values.drain(..)).enumerate() {
                if let Some(&later) = targets.get(arc + 2 * AHEAD) {
                    prefetch(&next, later as usize);
                    prefetch(&moved, next[targets[arc + AHEAD] as usize] as usize);
                }
                moved[next[target as usize] as usize] = value;
                next[target as usize] += 1;
            }
            targets.clear();
            self.job.check()?;
        }
        Ok(moved)
    }
}

/// Where each row starts, if row `i` has `len(picks[i])` values.
pub fn offsets(picks: &[u32], len: impl Fn(usize) -> u64 + Sync) -> Vec<u64> {
    let mut offsets = vec![0; picks.len() + 1];
    let lengths = offsets[1..].par_iter_mut().zip(picks).with_min_len(1 << 15);
    lengths.for_each(|(offset, &pick)| *offset = len(pick as usize));
    (1..offsets.len()).for_each(|row| offsets[row] += offsets[row - 1]);
    offsets
}

/// Appends the values of these rows of a matrix.
pub fn pick_rows<T: Copy>(offsets: &[u64], values: &[T], rows: &[u32], picked: &mut Vec<T>) {
    for (index, &row) in rows.iter().enumerate() {
        if let Some(&later) = rows.get(index + 24) {
            prefetch(offsets, later as usize);
            let sooner = offsets[rows[index + 12] as usize] as usize;
            prefetch(values, sooner);
            prefetch(values, sooner + memory::LINE / size_of::<T>());
        }
        let span = offsets[row as usize] as usize..offsets[row as usize + 1] as usize;
        picked.extend_from_slice(&values[span]);
    }
}

fn with_room_for_padding<T: Zeroable>(len: usize) -> Result<Vec<T>> {
    let mut values = memory::zeros(len + Arcs::PADDING)?;
    values.truncate(len);
    Ok(values)
}
