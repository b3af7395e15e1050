//! One of the two directions in which legs lead from the node, and what a step costs.
//!
//! A step from u costs -ln(weight / degree of u), in two parts that are never negative: a *toll*
//! for u, and a *fare* for the arc. A search pays the toll as it arrives, whichever way it goes,
//! and so seldom has to look at the arcs of a hub.

use crate::graph::{Arcs, Graph};

/// A negative logarithm in fixed point, so that a sum does not depend on its order. The longest
/// walk over the lightest arcs costs under 2^59.
pub type Cost = u64;
/// The cost of what cannot be done. A few of these can be added without overflow.
pub const ENDLESS: Cost = 1 << 61;
const COST_OF_E: f64 = (1u64 << 32) as f64;

#[derive(Clone, Copy)]
pub struct Way<'a> {
    pub graph: &'a Graph,
    pub origin: u32,
    pub seeds: &'a [u32],
    /// Whether the walk comes from the seeds this way, so that legs run against the arcs.
    pub inbound: bool,
}

impl<'a> Way<'a> {
    /// The arcs that lead from the node towards the seeds.
    pub fn onward(&self) -> &'a Arcs {
        if self.inbound { self.graph.incoming() } else { self.graph.outgoing() }
    }

    /// Their reverse.
    pub fn back(&self) -> &'a Arcs {
        if self.inbound { self.graph.outgoing() } else { self.graph.incoming() }
    }

    /// Whether a leg may come to this row. The inbound one ends at the walk's first visit.
    pub fn admits(&self, row: u32) -> bool {
        !self.inbound || row != self.origin
    }

    pub fn toll(&self, row: u32, is_seed: bool) -> Cost {
        if is_seed && !self.inbound {
            return 0;
        }
        cost(self.graph.degrees()[row as usize], self.graph.scale().spread())
    }

    /// The fare of one of `arcs`, between rows that a leg passes in the order `near`, `far`.
    pub fn fare(&self, arcs: &Arcs, arc: usize, near: u32, far: u32) -> Cost {
        arcs.single_weights().map_or(0, |_| {
            let degree = self.graph.degrees()[if self.inbound { far } else { near } as usize];
            cost(degree.min(self.graph.scale().spread()), arcs.weight(arc))
        })
    }
}

/// ln(whole / part), or 0 if that is negative.
fn cost(whole: f64, part: f64) -> Cost {
    let ratio = whole / part;
    let logarithm = if ratio.is_finite() { ratio.ln() } else { whole.ln() - part.ln() };
    (logarithm * COST_OF_E + 0.5) as Cost
}
