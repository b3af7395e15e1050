//! Parses the blocks of a text in parallel, and merges the results in order.

use bumpalo::Bump;
use memchr::{memchr, memchr2, memrchr2};
use rayon::prelude::*;

use super::Layout;
use super::numbers::NumberParser;
use super::split::{Splitter, unclosed_quote};
use crate::error::Result;
use crate::escape::unescape;
use crate::ids::{Lookup, TextIds};
use crate::limits::MAX_LINE_BYTES;
use crate::runtime::memory;

/// Small enough that a block and its cells stay in the cache.
const BLOCK_BYTES: usize = 1 << 18;
const BLOCKS_PER_THREAD: usize = 6;
/// As many ids as are worth collecting before they are looked up.
const QUEUE: usize = 512;

/// Takes a text piece by piece, and collects what its layout asks for.
#[derive(Default)]
pub struct Scanner {
    pub ids: TextIds,
    /// The positions among `ids` of the first and of the second of each pair.
    pub codes: [Vec<u32>; 2],
    /// Row after row.
    pub numbers: Vec<f64>,
    /// The line of each pair.
    pub lines: Vec<u64>,
    pub line_count: u64,
    layout: Layout,
    marks: NumberParser,
    /// The start of a line whose end has not come yet.
    open_line: Vec<u8>,
    /// The lines of a row whose quoted cell goes on in the next block.
    open_row: Vec<u8>,
}

/// What one block holds.
#[derive(Default)]
struct Block {
    /// Firsts and seconds in turn.
    ids: Lookup,
    numbers: Vec<f64>,
    marks: NumberParser,
    lines: Vec<u64>,
    line_count: u64,
    open_row: Vec<u8>,
}

impl Scanner {
    pub fn new(layout: Layout, lines_before: u64) -> Self {
        let mut scanner = Self { line_count: lines_before, ..Self::default() };
        // Only a guess, but growing later forfeits huge pages.
        for codes in &mut scanner.codes {
            let _ = codes.try_reserve_exact(layout.expected_rows);
        }
        let _ = scanner.numbers.try_reserve_exact(layout.expected_rows * layout.numbers.len());
        let ids = TextIds::with_capacity(layout.expected_ids).unwrap_or_default();
        Self { ids, layout, ..scanner }
    }

    /// Reads the next piece, which may end anywhere.
    pub fn feed(&mut self, piece: &[u8]) -> Result<()> {
        // A final CR may be half of a CRLF.
        let last_end = memrchr2(b'\n', b'\r', piece.strip_suffix(b"\r").unwrap_or(piece));
        let (mut lines, rest) = piece.split_at(last_end.map_or(0, |at| at + 1));
        if lines.is_empty() && self.open_line.len() <= MAX_LINE_BYTES {
            self.open_line.extend_from_slice(rest);
            return Ok(());
        }
        let mut first = std::mem::replace(&mut self.open_line, rest.to_vec());
        first.extend_from_slice(take_lines(&mut lines, 0));
        let size = lines.len() / (BLOCKS_PER_THREAD * rayon::current_num_threads());
        let mut texts = vec![&first[..]];
        while !lines.is_empty() {
            texts.push(take_lines(&mut lines, size.min(BLOCK_BYTES)));
        }
        self.read(&texts)
    }

    /// Reads the last line. Returns whether the numbers had decimal commas.
    pub fn finish(&mut self) -> Result<bool> {
        let last = std::mem::take(&mut self.open_line);
        self.read(&[&last])?;
        if !self.open_row.is_empty() {
            return Err(unclosed_quote(self.line_count + 1));
        }
        self.marks.check_marks(self.layout.dialect.separator)
    }

    fn read(&mut self, texts: &[&[u8]]) -> Result<()> {
        // Each block is taken to start a row, which is wrong only inside a quoted cell.
        let guesses: Vec<_> = texts.par_iter().map(|text| self.parse(text)).collect();
        for (text, mut block) in texts.iter().zip(guesses) {
            if !self.open_row.is_empty() {
                self.open_row.extend_from_slice(text);
                block = self.parse(&self.open_row);
            }
            self.merge(block.map_err(|error| error.after(self.line_count))?)?;
            if self.open_row.len() > MAX_LINE_BYTES {
                return Err(unclosed_quote(self.line_count + 1));
            }
        }
        Ok(())
    }

    fn parse(&self, text: &[u8]) -> Result<Block> {
        let (layout, arena) = (&self.layout, Bump::new());
        let mut row = Splitter::new(text, layout.dialect, &arena)?;
        let (mut block, mut queue) = (Block::default(), Vec::with_capacity(QUEUE));
        // Few files have more than an id for every four bytes.
        block.ids.positions.reserve(text.len() / 4);
        let (headers, has_escapes) = (layout.headers_in(text), memchr(b'\'', text).is_some());
        let look_up = |queue: &mut Vec<&[u8]>, found: &mut Lookup| {
            if has_escapes {
                queue.iter_mut().for_each(|cell| *cell = unescape(cell));
            }
            self.ids.look_up(queue, found).map(|()| queue.clear())
        };
        while layout.advance(&mut row, &headers)? {
            layout.take_ids(&row, &mut queue)?;
            for &column in &layout.numbers {
                let cell = layout.number(&row, column)?;
                block.numbers.push(block.marks.parse(cell, row.line, layout)?);
            }
            if layout.keeps_lines {
                block.lines.resize((block.ids.positions.len() + queue.len()) / 2, row.line);
            }
            if queue.len() >= QUEUE {
                look_up(&mut queue, &mut block.ids)?;
            }
        }
        look_up(&mut queue, &mut block.ids)?;
        let open_row = if row.is_unfinished { text[row.start..].to_vec() } else { Vec::new() };
        Ok(Block { line_count: row.line_count(), open_row, ..block })
    }

    fn merge(&mut self, block: Block) -> Result<()> {
        let codes = self.ids.complete(block.ids)?;
        let side = |side: usize| codes.as_chunks::<2>().0.iter().map(move |pair| pair[side]);
        let [firsts, seconds] = &mut self.codes;
        // Most of the cost is the first touch of each page, which two threads can share.
        let (codes, numbers) = rayon::join(
            || rayon::join(|| append(firsts, side(0)), || append(seconds, side(1))),
            || append(&mut self.numbers, block.numbers.iter().copied()),
        );
        codes.0.and(codes.1).and(numbers)?;
        append(&mut self.lines, block.lines.iter().map(|line| self.line_count + line))?;
        self.marks.absorb(block.marks, self.line_count);
        (self.line_count, self.open_row) = (self.line_count + block.line_count, block.open_row);
        Ok(())
    }
}

/// Takes whole lines from the start of `text`: the fewest that exceed `size` bytes.
fn take_lines<'a>(text: &mut &'a [u8], size: usize) -> &'a [u8] {
    let found = text.get(size..).and_then(|rest| memchr2(b'\n', b'\r', rest));
    let end = found.map_or(text.len(), |at| {
        size + at + 1 + usize::from(text[size + at..].starts_with(b"\r\n"))
    });
    text.split_off(..end).expect("the end is within the text")
}

/// Appends to an array that grows with the file, or fails if the machine could not hold it.
fn append<T>(all: &mut Vec<T>, more: impl ExactSizeIterator<Item = T>) -> Result<()> {
    if all.capacity() - all.len() < more.len() {
        memory::require(all.len() * size_of::<T>(), None, "reading the rest of the file")?;
        all.try_reserve(more.len())?;
    }
    all.extend(more);
    Ok(())
}
