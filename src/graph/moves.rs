//! The two ways in which a matrix's values are moved: to other rows, and to the transpose.
//!
//! Writing each arc straight to the row at its other end would miss the cache every time. So arcs
//! are first sorted into *bands* of rows that fit the cache, and then within each band.

use std::ops::Range;

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::Arcs;
use super::csr::{accumulate, row_tasks};
use crate::error::Result;
use crate::runtime::memory::{self, LINE, prefetch};
use crate::runtime::{Job, parts};

const BAND_ARCS: usize = 1 << 14;
/// With more bands than this, filling them would itself miss the cache.
const MAX_BANDS: usize = 1024;

/// A band has 2 to this power rows.
pub fn band_bits(row_count: usize, arc_count: usize) -> u32 {
    row_count.div_ceil((arc_count / BAND_ARCS).clamp(1, MAX_BANDS)).next_power_of_two().ilog2()
}

/// A stable counting sort, which calls `put(place, item)`. It turns `ends`, which has a zero for
/// each key, into the places where their items end.
pub fn sort_by_key<T: Copy>(
    items: &[T],
    ends: &mut [u64],
    key: impl Fn(T) -> usize,
    mut put: impl FnMut(usize, T),
) {
    items.iter().for_each(|&item| ends[key(item)] += 1);
    ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    for &item in items {
        let end = &mut ends[key(item)];
        put(*end as usize, item);
        *end += 1;
    }
}

/// The values of a matrix with these offsets, from `fill(some rows, their values)`.
pub fn fill_rows<T: Zeroable + Send>(
    offsets: &[u64],
    job: &Job,
    fill: impl Fn(Range<usize>, &mut [T]) + Sync,
) -> Result<Vec<T>> {
    let (mut values, tasks) = (padded(offsets[offsets.len() - 1] as usize)?, row_tasks(offsets));
    let sizes = tasks.iter().map(|rows| (offsets[rows.end] - offsets[rows.start]) as usize);
    let parts: Vec<_> = parts::cut(&mut values, sizes).collect();
    parts.into_par_iter().zip(tasks).with_max_len(8).try_for_each(|(part, rows)| {
        fill(rows, part);
        job.check()
    })?;
    Ok(values)
}

/// Moves the rows of a matrix, so that new row `i` is old row `picks[i]`.
pub struct Shuffle<'a> {
    from: &'a [u64],
    picks: &'a [u32],
    pub offsets: Vec<u64>,
    job: &'a Job,
}

impl<'a> Shuffle<'a> {
    pub fn new(from: &'a [u64], picks: &'a [u32], job: &'a Job) -> Self {
        let mut offsets = vec![0; from.len()];
        let lengths = offsets[1..].par_iter_mut().zip(picks).with_min_len(1 << 15);
        lengths.for_each(|(len, &pick)| *len = from[pick as usize + 1] - from[pick as usize]);
        accumulate(&mut offsets);
        Self { from, picks, offsets, job }
    }

    pub fn apply<T: Copy + Sync, U: Zeroable + Send>(
        &self,
        values: &[T],
        map: impl Fn(T) -> U + Sync,
    ) -> Result<Vec<U>> {
        fill_rows(&self.offsets, self.job, |rows, part| {
            let mut picked = Vec::with_capacity(part.len());
            for (_, row) in pick_rows(self.from, values, &self.picks[rows]) {
                picked.extend_from_slice(row);
            }
            // Apart from the copy, so that many of these random reads are in flight at once.
            part.iter_mut().zip(picked).for_each(|(slot, value)| *slot = map(value));
        })
    }
}

/// The offsets, targets and weights of the transpose, whose rows list their arcs as `rows` does.
pub fn transpose<W: Copy + Zeroable + Send + Sync>(
    arcs: &Arcs,
    weights: &[W],
    rows: &[u32],
    job: &Job,
) -> Result<(Vec<u64>, Vec<u32>, Vec<W>)> {
    let bits = band_bits(rows.len(), weights.len());
    let reversed = |part: Range<usize>| {
        let weights = pick_rows(arcs.offsets(), weights, &rows[part.clone()]);
        let picked = pick_rows(arcs.offsets(), arcs.targets(), &rows[part]).zip(weights);
        picked.flat_map(|((source, targets), (_, weights))| {
            targets.iter().zip(weights).map(move |(&target, &weight)| (target, source, weight))
        })
    };
    let (band, bands) =
        (|arc: &(u32, _, _)| arc.0 as usize >> bits, rows.len().div_ceil(1 << bits));
    let (mut banded, sizes) = parts::sort_into_groups(rows.len(), reversed, bands, band, job)?;

    let mut offsets = vec![0; rows.len() + 1];
    let (mut targets, mut weights) = (padded(banded.len())?, memory::zeros(banded.len())?);
    let sizes = || sizes.iter().copied();
    let inputs = parts::cut(&mut banded, sizes()).zip(parts::starts(sizes()));
    let outputs = parts::cut(&mut targets, sizes()).zip(parts::cut(&mut weights, sizes()));
    let bands = inputs.zip(outputs).zip(offsets[1..].chunks_mut(1 << bits));
    parts::map(bands.collect(), true, |(((band, start), (targets, weights)), ends)| {
        let row = |arc: (u32, _, _)| arc.0 as usize % (1 << bits);
        sort_by_key(band, ends, row, |place, arc| (_, targets[place], weights[place]) = arc);
        ends.iter_mut().for_each(|end| *end += start);
        job.check()
    })?;
    Ok((offsets, targets, weights))
}

/// Each of these rows of a matrix, with its values.
fn pick_rows<'a, T>(
    offsets: &'a [u64],
    values: &'a [T],
    rows: &'a [u32],
) -> impl Iterator<Item = (u32, &'a [T])> {
    rows.iter().enumerate().map(move |(index, &row)| {
        if let Some(&later) = rows.get(index + 64) {
            prefetch(offsets, later as usize);
            let sooner = offsets[rows[index + 24] as usize] as usize;
            prefetch(values, sooner);
            prefetch(values, sooner + LINE / size_of::<T>().max(1));
        }
        (row, &values[offsets[row as usize] as usize..offsets[row as usize + 1] as usize])
    })
}

/// Zeros, with room for the padding of `Arcs`.
pub fn padded<T: Zeroable + Send>(len: usize) -> Result<Vec<T>> {
    let mut values = memory::zeros(len + Arcs::PADDING)?;
    values.truncate(len);
    Ok(values)
}
