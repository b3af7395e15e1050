//! Returns the arcs of each new node, from a list of edges, at a cost that follows the list alone.
//!
//! Every node has a *place*: the new nodes come first, then the rows of the model's tables, and
//! then the known nodes that have no row.

use rayon::prelude::*;

use crate::error::Result;
use crate::graph::edges::{EdgeList, from_arcs};
use crate::graph::{Csr, raise};
use crate::kernel::Real;
use crate::runtime::Job;

const TASK_ARCS: usize = 1 << 14;

pub struct Batch<'a> {
    /// Between places.
    pub edges: EdgeList<Vec<u32>, &'a [f64]>,
    pub new_count: usize,
    pub row_count: usize,
    /// Whether to take the edges that leave a new node, and those that come to it.
    pub directions: [bool; 2],
    /// An arc weighs (its weight / `unit`) ^ `power`.
    pub unit: f64,
    pub power: f64,
}

/// The offsets, ends and weights of a matrix with a row for each new node.
pub type Sparse<T> = (Vec<i64>, Vec<u32>, Vec<T>);

pub struct Neighbours<T> {
    pub new: Sparse<T>,
    /// The ends are rows. An arc to any other place is left in it, as one of weight 0 to row 0.
    pub known: Sparse<T>,
    /// For each new node, the weight of all its arcs, and that of those in `known`.
    pub degrees: Vec<[T; 2]>,
}

impl Batch<'_> {
    /// Repeated edges add up, a pair weighs the larger of its two directions, and self-loops go.
    pub fn neighbours<T: Real + Default>(&self, job: &Job) -> Result<Neighbours<T>> {
        self.edges.check()?;
        let (count, EdgeList { sources, targets, weights }) = (self.new_count as u32, &self.edges);
        let arcs = |edge: usize| {
            let (source, target) = (sources[edge], targets[edge]);
            let leaves = self.directions[0] & (source < count) & (source != target);
            let comes = self.directions[1] & (target < count) & (source != target);
            let back = (target, source, true);
            let first = if leaves { (source, target, false) } else { back };
            [first, back].into_iter().take(usize::from(leaves) + usize::from(comes))
        };
        let last_place = |ends: &Vec<u32>| ends.iter().fold(0, |last, &end| last.max(end));
        let places = last_place(sources).max(last_place(targets)) as usize + 1;
        let Csr { offsets, targets: ends, weights } =
            from_arcs([self.new_count, places], [sources.len(); 2], arcs, *weights, job)?;
        let raised = |arc: usize| self.raise(weights.as_ref().map_or(1.0, |all| all[arc]));
        let all = (0..ends.len()).into_par_iter().with_min_len(TASK_ARCS);
        let (mut weights, mut ends): (Vec<T>, _) = (all.map(raised).collect(), ends.into_owned());

        let spans = || offsets.windows(2).map(|span| span[0] as usize..span[1] as usize);
        let rows = self.new_count..self.new_count + self.row_count;
        let degree = |span: &[u64]| {
            (span[0] as usize..span[1] as usize).fold([T::default(); 2], |[all, known], arc| {
                let is_row = T::round_from(u8::from(rows.contains(&(ends[arc] as usize))).into());
                [all + weights[arc], known + weights[arc] * is_row]
            })
        };
        let among = || {
            let mut new: Sparse<T> = (vec![0], Vec::new(), Vec::new());
            for span in spans() {
                for arc in span.take_while(|&arc| ends[arc] < count) {
                    new.1.push(ends[arc]);
                    new.2.push(weights[arc]);
                }
                new.0.push(new.1.len() as i64);
            }
            new
        };
        let spans = offsets.par_windows(2).with_min_len(TASK_ARCS / 16);
        let (new, degrees) = rayon::join(among, || spans.map(degree).collect());
        let chunks = ends.par_chunks_mut(TASK_ARCS).zip(weights.par_chunks_mut(TASK_ARCS));
        chunks.for_each(|(ends, weights)| {
            for (end, weight) in ends.iter_mut().zip(weights) {
                let is_row = rows.contains(&(*end as usize));
                (*end, *weight) = if is_row { (*end - count, *weight) } else { (0, T::default()) };
            }
        });
        Ok(Neighbours { new, known: (bytemuck::cast_vec(offsets), ends, weights), degrees })
    }

    /// The limits keep sums and products within float32.
    fn raise<T: Real>(&self, weight: f64) -> T {
        T::round_from(raise(weight / self.unit, self.power).clamp(1e-12, 1e12))
    }
}
