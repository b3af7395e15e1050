//! Text files to ids, edges, labels and sets.
//!
//! `source` turns bytes into blocks of lines, and `rows` splits those into cells. From the first
//! rows, `sample` finds the separator, `header` the start of the table, and `columns` the columns;
//! `table` holds the outcome. `scan` then runs `edges`, `matrix_market` or `labels` over all blocks.

pub mod archive;
mod body;
pub mod columns;
mod edges;
mod fault;
mod header;
mod konect;
mod labels;
mod matrix_market;
mod names;
mod rows;
mod sample;
mod scan;
mod source;
mod table;
mod weights;

pub use edges::{Direction, EdgeFile, read_edges};
pub use header::FirstRow;
pub use labels::{PairFile, PairFormat, read_pairs};
pub use source::Source;

use crate::error::Result;
use crate::runtime::Job;

/// Small enough that a block and its cells stay in the cache.
const BLOCK_BYTES: usize = 1 << 18;

/// What the user said about a file. Whatever is None is worked out from the file.
#[derive(Clone, Default)]
pub struct TextOptions {
    pub picks: columns::Picks,
    pub separator: Option<String>,
    pub header: Option<bool>,
    pub decimal: Option<char>,
    pub encoding: Option<String>,
    /// Tests make blocks tiny, to put their ends everywhere.
    pub block_bytes: Option<usize>,
}

impl TextOptions {
    fn open<'a>(&self, source: Source, job: &'a Job) -> Result<source::Blocks<'a>> {
        let block_bytes = self.block_bytes.unwrap_or(BLOCK_BYTES);
        source::Blocks::open(source, self.encoding.as_deref(), block_bytes, job)
    }
}
