//! Integer node ids: which ones occur, and where each one is.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::error::Result;
use crate::runtime::{Job, memory};

const TASK_IDS: usize = 1 << 16;

/// The position of each id of a list. Where an id repeats, its last position.
pub enum IntegerIndex {
    /// The position of `least + i`, or -1, is at `i`.
    Table {
        least: i64,
        positions: Vec<i32>,
    },
    Hashed(HashMap<i64, i32>),
}

impl IntegerIndex {
    pub fn new(ids: &[i64]) -> Self {
        let Some((least, span)) = narrow_span(&[ids]) else {
            return Self::Hashed(ids.iter().copied().zip(0..).collect());
        };
        let mut positions = vec![-1; span];
        for (&id, position) in ids.iter().zip(0..) {
            if let Some(slot) = positions.get_mut(id.wrapping_sub(least) as usize) {
                *slot = position;
            }
        }
        Self::Table { least, positions }
    }

    /// The position of each id, or -1.
    pub fn find(&self, ids: &[i64], job: &Job) -> Result<Vec<i32>> {
        let mut found = memory::zeros(ids.len())?;
        found.par_chunks_mut(TASK_IDS).zip(ids.par_chunks(TASK_IDS)).try_for_each(
            |(found, ids)| {
                for (slot, id) in found.iter_mut().zip(ids) {
                    let position = match self {
                        Self::Table { least, positions } => {
                            positions.get(id.wrapping_sub(*least) as usize)
                        }
                        Self::Hashed(positions) => positions.get(id),
                    };
                    *slot = position.copied().unwrap_or(-1);
                }
                job.check()
            },
        )?;
        Ok(found)
    }
}

/// Each id that occurs in the columns, once, in no particular order.
pub fn distinct(columns: &[&[i64]], job: &Job) -> Result<Vec<i64>> {
    let tasks = || columns.par_iter().flat_map(|column| column.par_chunks(TASK_IDS));
    let Some((least, span)) = narrow_span(columns) else {
        let shards = rayon::current_num_threads().min(16) as u64;
        let shards = (0..shards).into_par_iter().map(|shard| in_shard(columns, shard, shards, job));
        return Ok(shards.collect::<Result<Vec<_>>>()?.concat());
    };
    let seen: Vec<AtomicBool> = (0..span).map(|_| AtomicBool::new(false)).collect();
    tasks().try_for_each(|ids| {
        for mark in ids.iter().filter_map(|id| seen.get(id.wrapping_sub(least) as usize)) {
            // Writing only once keeps the threads from fighting over a hub's cache line.
            if !mark.load(Relaxed) {
                mark.store(true, Relaxed);
            }
        }
        job.check()
    })?;
    Ok((0..span).filter(|&at| seen[at].load(Relaxed)).map(|at| least + at as i64).collect())
}

/// The distinct ids that hash to one of several shards, so that threads need not share a set.
fn in_shard(columns: &[&[i64]], shard: u64, shards: u64, job: &Job) -> Result<Vec<i64>> {
    let shard_of =
        |id: i64| (((id as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) * shards) >> 32;
    let (mut seen, mut mine) = (HashSet::default(), vec![0; TASK_IDS]);
    for ids in columns.iter().flat_map(|column| column.chunks(TASK_IDS)) {
        job.check()?;
        // Picked without a branch, whose misses would keep the lookups from overlapping.
        let mut count = 0;
        for &id in ids {
            mine[count] = id;
            count += usize::from(shard_of(id) == shard);
        }
        for id in &mine[..count] {
            if !seen.contains(id) {
                seen.insert(*id);
            }
        }
    }
    Ok(seen.into_iter().collect())
}

/// The least id and the size of the range that holds them all, if a table that size is cheap.
fn narrow_span(columns: &[&[i64]]) -> Option<(i64, usize)> {
    let widen = |a: (i64, i64), b: (i64, i64)| (a.0.min(b.0), a.1.max(b.1));
    let (least, most) = columns
        .par_iter()
        .flat_map(|column| column.par_chunks(TASK_IDS))
        .filter_map(|ids| ids.iter().map(|&id| (id, id)).reduce(widen))
        .reduce_with(widen)?;
    let count: usize = columns.iter().map(|column| column.len()).sum();
    let span = usize::try_from(most.checked_sub(least)?).ok()?;
    (span <= 6 * count).then_some((least, span + 1))
}
