//! Numbers ids in the order first seen. Many threads look up the ids that are known, which soon
//! means most, and one then adds the rest in order.

use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::index::Index;
use super::{ABSENT, Texts};
use crate::error::Result;
use crate::limits::MAX_NODES;
use crate::refuse;
use crate::runtime::{Job, memory};

const TASK_ROWS: usize = 1 << 10;
const LARGEST_BLOCK: usize = 1 << 17;

/// Distinct ids. The table that finds them is made on first use, since many runs never ask.
#[derive(Default)]
pub struct TextIds {
    texts: Texts,
    index: OnceLock<Index>,
}

/// The positions of some ids, which are [`ABSENT`] for new ones until they are added.
#[derive(Default)]
pub struct Lookup {
    pub positions: Vec<u32>,
    new_ids: Texts,
    /// Where each new id belongs in `positions`.
    places: Vec<usize>,
}

impl TextIds {
    pub fn new(texts: Texts) -> Self {
        Self { texts, index: OnceLock::new() }
    }

    /// None yet, with room for `count`.
    pub fn with_capacity(count: usize) -> Result<Self> {
        Ok(Self { index: Index::of(&Texts::default(), count)?.into(), texts: Texts::default() })
    }

    pub fn texts(&self) -> &Texts {
        &self.texts
    }

    /// Appends the position of each id, or [`ABSENT`].
    pub fn find(&self, ids: &[&[u8]], to: &mut Vec<u32>) -> Result<()> {
        if self.index.get().is_none() {
            // Not `get_or_init`, which would block a child that is forked meanwhile.
            let _ = self.index.set(Index::of(&self.texts, 0)?);
        }
        self.index.wait().find(&self.texts, ids, to);
        Ok(())
    }

    /// Appends to `found`, and notes there which ids are new.
    pub fn look_up(&self, ids: &[&[u8]], found: &mut Lookup) -> Result<()> {
        let start = found.positions.len();
        self.find(ids, &mut found.positions)?;
        for (at, _) in found.positions[start..].iter().enumerate().filter(|new| *new.1 == ABSENT) {
            found.places.push(start + at);
            found.new_ids.push(ids[at]);
        }
        Ok(())
    }

    /// Adds the new ids of `found`, and returns all its positions.
    pub fn complete(&mut self, mut found: Lookup) -> Result<Vec<u32>> {
        let (mut index, mut places) = (self.index.take().unwrap_or_default(), found.places.iter());
        index.add(&mut self.texts, found.new_ids.iter(), |position| {
            found.positions[*places.next().expect("each new id has a place")] = position;
        })?;
        self.index = index.into();
        if self.texts.len() > MAX_NODES {
            refuse!("there are more than {MAX_NODES} ids, which is the limit");
        }
        Ok(found.positions)
    }
}

/// A column of ids, borrowed from the caller.
#[derive(Clone, Copy)]
pub enum Cells<'a> {
    /// Bytes and offsets, as Arrow has them.
    Texts(&'a [u8], &'a [u64]),
    Integers(&'a [i64]),
}

impl<'a> Cells<'a> {
    pub fn count(self) -> usize {
        match self {
            Self::Texts(_, offsets) => offsets.len().saturating_sub(1),
            Self::Integers(all) => all.len(),
        }
    }

    #[inline]
    pub fn get(self, row: usize) -> Option<&'a [u8]> {
        match self {
            // The caller may change its arrays under us, which must not end in a panic.
            Self::Texts(bytes, offsets) => {
                let span = *offsets.get(row)? as usize..*offsets.get(row + 1)? as usize;
                Some(bytes.get(span).unwrap_or_default())
            }
            Self::Integers(all) => all.get(row).map(bytemuck::bytes_of),
        }
    }

    pub fn iter(self, rows: Range<usize>) -> impl Iterator<Item = &'a [u8]> {
        rows.map_while(move |row| self.get(row))
    }
}

/// The distinct ids of these columns, read row by row, and each cell's position among them.
pub fn number(columns: &[Cells], job: &Job) -> Result<(TextIds, Vec<Vec<u32>>)> {
    let mut positions: Vec<Vec<u32>> =
        columns.iter().map(|column| memory::zeros(column.count())).collect::<Result<_>>()?;
    let row_count = positions.iter().map(Vec::len).max().unwrap_or(0);
    let (mut ids, mut start) = (TextIds::default(), 0);
    while start < row_count {
        job.check()?;
        // At first most ids are new, so blocks start small.
        let tasks = ((start / 4).min(LARGEST_BLOCK) / TASK_ROWS).max(1);
        let look_up = |task: usize| {
            let mut cells = Vec::with_capacity(TASK_ROWS * columns.len());
            let mut found = Lookup::default();
            for row in (start + task * TASK_ROWS..).take(TASK_ROWS) {
                cells.extend(columns.iter().filter_map(|column| column.get(row)));
            }
            ids.look_up(&cells, &mut found).map(|()| found)
        };
        for found in (0..tasks).into_par_iter().map(look_up).collect::<Result<Vec<_>>>()? {
            let mut found = ids.complete(found)?.into_iter();
            for row in start..start + TASK_ROWS {
                let slots = positions.iter_mut().filter_map(|column| column.get_mut(row));
                slots.zip(&mut found).for_each(|(slot, position)| *slot = position);
            }
            start += TASK_ROWS;
        }
    }
    Ok((ids, positions))
}

/// The codes below `count` that these equally long columns hold, in the order first seen.
pub fn first_seen(columns: &[&[u32]], count: usize) -> Vec<u32> {
    let (mut is_new, mut order) = (vec![true; count], Vec::new());
    for row in 0..columns.first().map_or(0, |column| column.len()) {
        for &code in columns.iter().filter_map(|column| column.get(row)) {
            if is_new.get_mut(code as usize).is_some_and(std::mem::take) {
                order.push(code);
            }
        }
    }
    order
}
