//! The validated, immutable graph.
//!
//! Callers number their *nodes* 0..n. Inside, each node has a *row*, which `order` chooses so that
//! rows that are read together share pages, and so that neighbouring rows are equally long, which
//! lets the processor predict the loop over a row's arcs. A row lists its arcs in ascending order of
//! node, so sums over them do not depend on this renumbering.

mod arcs;
mod communities;
mod csr;
mod derive;
pub mod edges;
mod moves;
mod order;
pub mod reach;
mod weights;

pub use arcs::Arcs;
pub use csr::{Csr, Weight, check_size, mix};
pub use derive::raise;
pub use weights::WeightScale;

use std::sync::Arc;

use rayon::prelude::*;

use crate::error::Result;
use crate::refuse;
use crate::runtime::Job;
use order::Order;

pub struct Graph {
    order: Arc<Order>,
    outgoing: Arcs,
    /// None when the graph is symmetric.
    incoming: Option<Arcs>,
    scale: WeightScale,
    degrees: Vec<f64>,
}

impl Graph {
    /// From a matrix that need not be canonical: repeated entries add up and zeros go. Unless
    /// `directed`, each pair takes the larger of its two directions. If `by_column`, it is the
    /// transpose that is given.
    pub fn from_matrix<W: Weight>(
        csr: Csr<W>,
        directed: bool,
        by_column: bool,
        job: &Job,
    ) -> Result<Self> {
        let is_as_given = directed && !by_column;
        if csr.is_canonical() && (is_as_given || csr.seems_symmetric() && csr.is_symmetric()) {
            return Self::with_symmetry(csr, !is_as_given, job);
        }
        let merged = edges::from_matrix(csr, directed, by_column, job)?;
        Self::with_symmetry(merged, !directed, job)
    }

    /// From a canonical matrix.
    pub fn new(csr: Csr, job: &Job) -> Result<Self> {
        Self::with_symmetry(csr, false, job)
    }

    /// A caller that made the matrix symmetric can say so, and spare the test.
    pub fn with_symmetry<W: Weight>(
        csr: Csr<W>,
        is_known_symmetric: bool,
        job: &Job,
    ) -> Result<Self> {
        let scale = WeightScale::of(csr.weights.as_deref().unwrap_or_default())?;
        let seems_symmetric = is_known_symmetric || csr.seems_symmetric();
        // Parts of the ordering take one thread, which leaves the others free for the full test.
        let (order, is_symmetric) = rayon::join(
            || Order::new(&csr, seems_symmetric, job),
            || is_known_symmetric || seems_symmetric && csr.is_symmetric(),
        );
        let order =
            if is_symmetric == seems_symmetric { order } else { Order::new(&csr, false, job) }?;
        let outgoing = Arcs::new(csr, &scale, &order, job)?;
        let incoming = (!is_symmetric).then(|| outgoing.reversed(&order, job)).transpose()?;
        Ok(Self { order: order.into(), degrees: outgoing.row_weights(), outgoing, incoming, scale })
    }

    pub fn node_count(&self) -> usize {
        self.order.nodes.len()
    }

    pub fn arc_count(&self) -> usize {
        self.outgoing.targets().len()
    }

    /// The rows that have a self-loop.
    pub fn looped_rows(&self) -> impl ParallelIterator<Item = usize> {
        let has_loop = |&row: &usize| self.outgoing.neighbours(row).contains(&(row as u32));
        (0..self.node_count()).into_par_iter().with_min_len(4096).filter(has_loop)
    }

    /// The memory that the graph takes.
    pub fn bytes(&self) -> usize {
        let by_node = 2 * size_of_val(self.nodes()) + size_of_val(self.degrees());
        by_node + self.sides().map(Arcs::bytes).sum::<usize>()
    }

    /// The memory that the graph gains when it is first used in f64.
    pub fn widening_bytes(&self) -> usize {
        self.sides().map(Arcs::widening_bytes).sum()
    }

    pub fn is_symmetric(&self) -> bool {
        self.incoming.is_none()
    }

    /// The node in each row.
    pub fn nodes(&self) -> &[u32] {
        &self.order.nodes
    }

    /// The row of each node.
    pub fn rows(&self) -> &[u32] {
        &self.order.rows
    }

    /// The row of a node that a caller names.
    pub fn row(&self, node: usize) -> Result<u32> {
        match self.rows().get(node) {
            Some(&row) => Ok(row),
            None => refuse!("{node} is not one of the graph's {} nodes", self.node_count()),
        }
    }

    /// The first rows have so many arcs that their sums need more than single precision.
    pub fn hub_count(&self) -> usize {
        self.order.hub_count
    }

    pub fn outgoing(&self) -> &Arcs {
        &self.outgoing
    }

    pub fn incoming(&self) -> &Arcs {
        self.incoming.as_ref().unwrap_or(&self.outgoing)
    }

    /// The outgoing arcs, and the incoming ones if they differ.
    pub fn sides(&self) -> impl Iterator<Item = &Arcs> {
        std::iter::once(&self.outgoing).chain(&self.incoming)
    }

    /// The total weight that leaves each row, in the units of [`Self::scale`].
    pub fn degrees(&self) -> &[f64] {
        &self.degrees
    }

    pub fn scale(&self) -> &WeightScale {
        &self.scale
    }

    /// The matrix that the graph was made from.
    pub fn to_csr(&self, job: &Job) -> Result<Csr<'static>> {
        self.outgoing.to_csr(&self.scale, &self.order, job)
    }
}
