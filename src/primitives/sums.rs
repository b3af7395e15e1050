//! Adds up a sparse matrix times a table. It reads only the rows that the matrix names, so a few
//! new nodes cost the same beside a graph of any size.

use fearless_simd::{Level, dispatch};

use super::each_pair;
use crate::error::Result;
use crate::kernel::Real;
use crate::refuse;
use crate::runtime::memory::{LINE, prefetch};

/// The arcs, and the bytes of each one's row, that are fetched ahead.
const AHEAD: usize = 24;
const MOST_AHEAD: usize = 512;

/// Adds to row i of `cells` the sum of `weights[k]` × row `ends[k]` of `table`, for k from
/// `offsets[i]` to the next. It works on one thread.
pub fn add_sums<T: Real>(
    (offsets, ends, weights): (&[i64], &[u32], &[T]),
    table: &[T],
    columns: usize,
    cells: &mut [T],
) -> Result<()> {
    // The processor follows a longer row by itself.
    let (line, last) = (LINE / size_of::<T>(), columns.clamp(1, MOST_AHEAD / size_of::<T>()) - 1);
    let start = |arc: usize| ends.get(arc).map(|&end| (end as usize).saturating_mul(columns));
    dispatch!(Level::new(), _ => {
        for (sum, span) in cells.chunks_exact_mut(columns.max(1)).zip(offsets.windows(2)) {
            for arc in span[0] as usize..span[1] as usize {
                if let Some(later) = start(arc.saturating_add(AHEAD)) {
                    (0..last).step_by(line).for_each(|at| prefetch(table, later.wrapping_add(at)));
                    prefetch(table, later.wrapping_add(last));
                }
                let row = start(arc).and_then(|start| table.get(start..)?.get(..columns));
                let Some((row, &weight)) = row.zip(weights.get(arc)) else {
                    refuse!("the matrix names a row that the table lacks");
                };
                each_pair(sum, row, |sum, value| *sum += value * weight);
            }
        }
        Ok(())
    })
}
