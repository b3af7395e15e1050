//! Parses the blocks of a file in parallel, and merges the results in order.

use bumpalo::Bump;
use rayon::prelude::*;

use super::fault::Fault;
use super::rows::{Dialect, Rows, UNCLOSED};
use super::source::{Blocks, check_text};
use crate::error::Result;
use crate::escape::unescape;
use crate::ids::{ABSENT, Interner, Texts};
use crate::limits::MAX_LINE_BYTES;
use crate::runtime::memory;

const BLOCKS_PER_THREAD: usize = 6;
const MAX_BATCH_BLOCKS: usize = 64;
const LEAST_BLOCK_BYTES: usize = 1 << 14;

/// What is being made from a file's rows.
pub trait Collector: Send + Sync {
    type Part: Send;

    /// Reads one block. It changes nothing, so that it can be done again from another start.
    fn parse(&self, rows: &mut Rows) -> std::result::Result<Self::Part, Fault>;

    fn merge(&mut self, part: Self::Part, lines_before: u64) -> Result<()>;
}

struct Parsed<P> {
    part: P,
    lines: u64,
    /// The start of a row whose quoted cell goes on in the next block.
    unfinished: Vec<u8>,
}

pub fn scan<C: Collector>(
    mut blocks: Blocks,
    dialect: Dialect,
    mut lines_before: u64,
    collector: &mut C,
) -> Result<()> {
    let encoding = blocks.encoding;
    let parse = |collector: &C, block: &[u8]| -> std::result::Result<_, Fault> {
        check_text(block, encoding)?;
        let arena = Bump::new();
        let mut rows = Rows::new(block, dialect, &arena);
        let part = collector.parse(&mut rows)?;
        let unfinished = if rows.is_unfinished { block[rows.start..].to_vec() } else { Vec::new() };
        Ok(Parsed { part, lines: rows.line_count(), unfinished })
    };
    let unclosed = |lines_before| Fault { line: 1, message: UNCLOSED.into() }.after(lines_before);
    let mut unfinished = Vec::new();
    let mut take_in = |batch: Vec<Vec<u8>>| {
        // Each block is taken to start a row, which is wrong only inside a quoted cell.
        let guesses: Vec<_> = batch.par_iter().map(|block| parse(collector, block)).collect();
        for (block, mut parsed) in batch.iter().zip(guesses) {
            if !unfinished.is_empty() {
                unfinished.extend_from_slice(block);
                parsed = parse(collector, &unfinished);
            }
            let parsed = parsed.map_err(|fault| fault.after(lines_before))?;
            collector.merge(parsed.part, lines_before)?;
            (lines_before, unfinished) = (lines_before + parsed.lines, parsed.unfinished);
            if unfinished.len() > MAX_LINE_BYTES {
                return Err(unclosed(lines_before));
            }
        }
        Ok(())
    };
    let mut taken_bytes = 0;
    let mut next_batch = || {
        // At first most ids are new, and wait for the merge. So batches start small, and double.
        let count = MAX_BATCH_BLOCKS.min(BLOCKS_PER_THREAD * rayon::current_num_threads());
        let size = (taken_bytes / count).max(LEAST_BLOCK_BYTES);
        let count = count.min(taken_bytes / size + 1);
        let blocks = std::iter::from_fn(|| blocks.next_block(size).transpose());
        let batch = blocks.take(count).collect::<Result<Vec<_>>>()?;
        taken_bytes += batch.iter().map(Vec::len).sum::<usize>();
        Result::Ok(batch)
    };
    let mut batch = next_batch()?;
    while !batch.is_empty() {
        let (taken, next) = rayon::join(|| take_in(batch), &mut next_batch);
        batch = taken.and(next)?;
    }
    if unfinished.is_empty() { Ok(()) } else { Err(unclosed(lines_before)) }
}

/// Appends to an array that grows with the file, or fails if the machine could not hold it.
pub fn append<T>(all: &mut Vec<T>, more: impl ExactSizeIterator<Item = T>) -> Result<()> {
    if all.capacity() - all.len() < more.len() {
        memory::require(all.len() * size_of::<T>(), None, "reading the rest of the file")?;
    }
    all.extend(more);
    Ok(())
}

/// The ids of one block. Those seen in earlier batches, which soon means most, are looked up in
/// parallel; only the others wait for the merge, which numbers them in the order of the file.
#[derive(Default)]
pub struct BlockIds {
    positions: Vec<u32>,
    new_ids: Texts,
    /// Where each new id belongs in `positions`.
    places: Vec<u32>,
}

impl BlockIds {
    /// As many cells as are worth collecting before a [`Self::look_up`].
    pub const QUEUE: usize = 512;

    pub fn look_up(&mut self, queue: &mut Vec<&[u8]>, known: &Interner) {
        queue.iter_mut().for_each(|cell| *cell = unescape(cell));
        let start = self.positions.len();
        known.find(queue, &mut self.positions);
        for (place, &position) in self.positions.iter().enumerate().skip(start) {
            if position == ABSENT {
                self.places.push(place as u32);
                self.new_ids.push(queue[place - start]);
            }
        }
        queue.clear();
    }

    pub fn finish(mut self, known: &mut Interner) -> Result<Vec<u32>> {
        let mut places = self.places.iter();
        known.add(self.new_ids.iter(), |position| {
            self.positions[*places.next().expect("each new id has a place") as usize] = position;
        })?;
        Ok(self.positions)
    }
}
