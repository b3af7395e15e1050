//! A simpler graph on the same rows, for the models to walk.

use std::hint::select_unpredictable;
use std::ops::Range;

use rayon::prelude::*;

use super::{Arcs, Graph, WeightScale};
use crate::error::Result;
use crate::runtime::Job;

/// Weights stay within this factor of 1, so that any walk suits float32.
const MAX_SPREAD: f64 = 65536.0;

impl Graph {
    /// The graph without self-loops, and with its weights to a `power` from 0 to 1, or to a lower
    /// one if they differ too much. If `undirected`, a pair takes the larger of its two weights.
    /// None if that is the graph itself.
    pub fn derive(&self, undirected: bool, power: f64, job: &Job) -> Result<Option<Self>> {
        let merges = undirected && !self.is_symmetric();
        let power = power.min(self.highest_power());
        let is_weighted = self.outgoing.single_weights().is_some();
        let keeps_arcs = !merges && !self.looped_rows().any(|_| true);
        if keeps_arcs && (!is_weighted || power == 1.0) {
            return Ok(None);
        }
        let power = (is_weighted && power > 0.0).then_some(power);
        let side = |arcs: &Arcs, other: Option<&Arcs>| {
            if keeps_arcs {
                return Ok(
                    arcs.reweighted(power.map(|power| move |weight| raise(weight, power) as f32))
                );
            }
            let task = |rows: &Range<usize>| {
                job.check().map(|()| match other {
                    Some(other) => self.merge_rows([arcs, other], rows.clone(), power),
                    None => copy_rows(arcs, rows.clone(), power),
                })
            };
            Arcs::join(arcs.tasks().par_iter().map(task).collect::<Result<_>>()?)
        };
        let outgoing = side(&self.outgoing, self.incoming.as_ref().filter(|_| merges))?;
        let incoming = self.incoming.as_ref().filter(|_| !merges).map(|arcs| side(arcs, None));
        Ok(Some(Self {
            order: self.order.clone(),
            degrees: outgoing.row_weights(),
            outgoing,
            incoming: incoming.transpose()?,
            scale: WeightScale::within(self.scale.spread().powf(power.unwrap_or(0.0))),
        }))
    }

    pub fn highest_power(&self) -> f64 {
        (MAX_SPREAD.ln() / self.scale.spread().ln()).min(1.0)
    }

    /// Both lists of a row ascend by node, and so does their union.
    fn merge_rows(&self, sides: [&Arcs; 2], rows: Range<usize>, power: Option<f64>) -> Piece {
        let spans = sides.map(|arcs| arcs.span(rows.start).start..arcs.span(rows.end - 1).end);
        // Looked up in a loop of their own, the nodes' reads overlap. One more ends each list.
        let [ours, theirs] = [0, 1].map(|side| -> Vec<(u32, u32, f32)> {
            let (arcs, nodes) = (sides[side], self.nodes());
            let weight = |arc| power.map_or(1.0, |power| raise(arcs.weight(arc), power) as f32);
            let entry = |(arc, &end): (_, &u32)| (nodes[end as usize], end, weight(arc));
            let ends = &arcs.targets()[spans[side].clone()];
            spans[side].clone().zip(ends).map(entry).chain([Default::default()]).collect()
        });
        let most = ours.len() + theirs.len();
        let (mut targets, mut weights) = (vec![0; most], vec![0.0; most]);
        let (mut row_ends, mut count, mut at) = (Vec::with_capacity(rows.len()), 0, [0, 0]);
        for row in rows {
            let ends = [0, 1].map(|at| sides[at].span(row).end - spans[at].start);
            // Which list is next cannot be guessed, so no branch depends on it.
            while (at[0] < ends[0]) | (at[1] < ends[1]) {
                let (our, their) = (ours[at[0]], theirs[at[1]]);
                let our_node = select_unpredictable(at[0] < ends[0], our.0, u32::MAX);
                let their_node = select_unpredictable(at[1] < ends[1], their.0, u32::MAX);
                let (is_ours, is_theirs) = (our_node <= their_node, their_node <= our_node);
                targets[count] = select_unpredictable(is_ours, our.1, their.1);
                // Positive numbers are in the order of their bits.
                let bits =
                    |is_next, weight: f32| select_unpredictable(is_next, weight.to_bits(), 0);
                weights[count] = f32::from_bits(bits(is_ours, our.2).max(bits(is_theirs, their.2)));
                count += usize::from(targets[count] as usize != row);
                at = [at[0] + usize::from(is_ours), at[1] + usize::from(is_theirs)];
            }
            row_ends.push(count as u32);
        }
        targets.truncate(count);
        weights.truncate(if power.is_some() { count } else { 0 });
        weights.shrink_to_fit();
        Piece { ends: row_ends, targets, weights }
    }
}

fn copy_rows(arcs: &Arcs, rows: Range<usize>, power: Option<f64>) -> Piece {
    let mut piece = Piece::default();
    piece.targets.reserve(arcs.span(rows.end - 1).end - arcs.span(rows.start).start);
    for row in rows {
        let span = arcs.span(row);
        let own = arcs.neighbours(row).iter().position(|&target| target as usize == row);
        let gap = own.map_or(span.end..span.end, |own| span.start + own..span.start + own + 1);
        for kept in [span.start..gap.start, gap.end..span.end] {
            piece.targets.extend_from_slice(&arcs.targets()[kept.clone()]);
            if let Some(power) = power {
                piece.weights.extend(kept.map(|arc| raise(arcs.weight(arc), power) as f32));
            }
        }
        piece.ends.push(piece.targets.len() as u32);
    }
    piece
}

/// The arcs of some consecutive rows. `weights` is empty if each weighs 1.
#[derive(Default)]
pub(super) struct Piece {
    /// Where each row's arcs end in `targets`.
    pub ends: Vec<u32>,
    pub targets: Vec<u32>,
    pub weights: Vec<f32>,
}

/// `powf` is slow, and other powers than these three are rare.
pub fn raise(weight: f64, power: f64) -> f64 {
    match power {
        0.0 => 1.0,
        0.5 => weight.sqrt(),
        1.0 => weight,
        _ => weight.powf(power),
    }
}
