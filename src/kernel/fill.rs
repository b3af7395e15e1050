//! Copies a tile's visits into its columns of a table, in the caller's order of nodes.

use fearless_simd::prelude::*;
use ndarray::{ArrayViewMut2, Axis};
use rayon::prelude::*;

use super::lanes::{MAX_LANES, Real, RowWork};
use super::visits::Visits;
use crate::error::Result;
use crate::graph::Graph;
use crate::runtime::Job;
use crate::runtime::memory::prefetch;

const NODES_PER_TASK: usize = 1 << 13;
const AHEAD: usize = 24;

#[derive(Clone, Copy, PartialEq)]
pub enum Fill {
    Visits,
    Betweenness,
}

/// `out` must start as zeros, since rows without visits may be skipped.
pub fn fill_columns<T: Real, O: Real>(
    graph: &Graph,
    visits: &Visits<T>,
    fill: Fill,
    out: &mut ArrayViewMut2<O>,
    job: &Job,
) -> Result<()> {
    let work =
        |out, rows, nodes| visits.vectors.execute(Rows { graph, visits, fill, out, rows, nodes });
    if let Some(rows) = visits.rows().listed.filter(|rows| rows.len() < graph.node_count() / 4) {
        work(out.view_mut(), rows, Some(graph.nodes()));
        return Ok(());
    }
    let tasks = out.axis_chunks_iter_mut(Axis(0), NODES_PER_TASK).into_par_iter();
    tasks.zip(graph.rows().par_chunks(NODES_PER_TASK)).with_max_len(1).try_for_each(
        |(out, rows)| {
            work(out, rows, None);
            job.check()
        },
    )
}

struct Rows<'a, 'b, T, O> {
    graph: &'a Graph,
    visits: &'a Visits<'a, T>,
    fill: Fill,
    out: ArrayViewMut2<'b, O>,
    rows: &'a [u32],
    /// Where in `out` each row goes. Without it, they go one after another.
    nodes: Option<&'a [u32]>,
}

impl<T: Real, O: Real> RowWork<T> for Rows<'_, '_, T, O> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd, V: SimdFloat<S, Element = T>>(self, simd: S) {
        let Self { graph, visits, fill, mut out, rows, nodes } = self;
        let (degrees, stride) = (graph.degrees(), out.stride_of(Axis(0)).unsigned_abs());
        let (mut scales, is_scaled) = ([1.0; MAX_LANES], fill == Fill::Betweenness);
        for (scale, column) in scales.iter_mut().zip(&visits.columns).filter(|_| is_scaled) {
            *scale = column.scale;
        }
        for (index, &row) in rows.iter().enumerate() {
            if let Some(&later) = rows.get(index + AHEAD) {
                visits.prefetch(later as usize);
                prefetch(degrees, later as usize);
            }
            let whole: V = visits.vector(simd, row as usize);
            let degree = if is_scaled { degrees[row as usize] } else { 1.0 };
            let mut values = [O::default(); MAX_LANES];
            for lane in 0..V::LEN {
                values[lane] = O::round_from(whole[lane].into() * degree * scales[lane]);
            }
            let slots = out.row_mut(nodes.map_or(index, |nodes| nodes[row as usize] as usize));
            let slots = slots.into_slice().expect("the table is row-major");
            prefetch(slots, AHEAD * stride);
            // A whole tile has a known width, which spares a call.
            match slots.len() {
                len if len == V::LEN => slots.copy_from_slice(&values[..V::LEN]),
                len if len == V::LEN / 2 => slots.copy_from_slice(&values[..V::LEN / 2]),
                len => slots.copy_from_slice(&values[..len]),
            }
        }
    }
}
