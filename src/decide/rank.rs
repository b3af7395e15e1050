//! The best nodes for each seed set. They are chosen as each tile is finished, so the n × K table
//! never exists.

use std::cmp::Ordering;

use crate::error::Result;
use crate::graph::Graph;
use crate::kernel::{
    Column, ColumnWork, Plan, Real, SeedSets, Settings, Tiling, Visits, redo_lost, stay_local,
};
use crate::runtime::Job;

#[derive(Clone, Copy)]
pub struct Request {
    pub length: usize,
    /// The most nodes to list for a set.
    pub top: usize,
    /// Divide betweenness by the node's weighted in-degree.
    pub per_degree: bool,
}

/// Set k has the entries `offsets[k]..offsets[k + 1]`, best first.
pub struct Ranking {
    pub offsets: Vec<i64>,
    pub nodes: Vec<u32>,
    pub scores: Vec<f64>,
}

#[derive(Clone, Copy)]
struct Candidate {
    score: f64,
    node: u32,
}

pub fn rank<T: Real>(
    graph: &Graph,
    sets: &SeedSets,
    request: Request,
    settings: Settings,
    job: &Job,
) -> Result<Ranking> {
    let request = Request { top: request.top.min(graph.node_count()), ..request };
    let is_local = stay_local(graph, sets, request.length);
    let settings =
        Settings { tiling: if is_local { Tiling::Narrowest } else { settings.tiling }, ..settings };
    let factors = row_factors(graph, request.per_degree);
    let mut work =
        Selection { graph, request, settings, job, factors, best: vec![Vec::new(); sets.len()] };
    redo_lost::<T>(graph, sets, request.length, job, &mut work)?;

    let count = work.best.iter().map(Vec::len).sum();
    let mut ranking = Ranking {
        offsets: vec![0],
        nodes: Vec::with_capacity(count),
        scores: Vec::with_capacity(count),
    };
    for best in work.best {
        ranking.nodes.extend(best.iter().map(|candidate| candidate.node));
        ranking.scores.extend(best.iter().map(|candidate| candidate.score));
        ranking.offsets.push(ranking.nodes.len() as i64);
    }
    Ok(ranking)
}

/// What each row's visits are multiplied by, besides the scale of their column, unless it is 1.
fn row_factors(graph: &Graph, per_degree: bool) -> Option<Vec<f64>> {
    if !per_degree {
        return Some(graph.degrees().to_vec());
    }
    let ratio = |(incoming, outgoing): (f64, &f64)| {
        if incoming > 0.0 { (outgoing / incoming).min(f64::MAX) } else { 0.0 }
    };
    let ratios =
        || graph.incoming().row_weights().into_iter().zip(graph.degrees()).map(ratio).collect();
    (!graph.is_symmetric()).then(ratios)
}

struct Selection<'a> {
    graph: &'a Graph,
    request: Request,
    settings: Settings,
    job: &'a Job,
    factors: Option<Vec<f64>>,
    best: Vec<Vec<Candidate>>,
}

impl ColumnWork for Selection<'_> {
    fn run<T: Real>(&mut self, sets: &SeedSets, indices: &[usize]) -> Result<Vec<Column>> {
        // Each list is held as candidates, with as many spare while it is chosen, and then as output.
        let entries = self.best.len().saturating_mul(self.request.top);
        let reserved = entries
            .saturating_mul(2 * size_of::<Candidate>())
            .saturating_add(8 * self.graph.node_count());
        let lengths = [self.request.length];
        let plan = Plan::<T>::new(self.graph, sets, &lengths, self.settings, reserved)?;
        let mut best = vec![Vec::new(); sets.len()];
        let tiles = best.chunks_mut(plan.tile_width());
        let totals = plan.run(self.job, tiles, |best, visits| self.select(visits, best))?;
        indices.iter().zip(best).for_each(|(&index, best)| self.best[index] = best);
        Ok(totals)
    }
}

impl Selection<'_> {
    fn select<T: Real>(&self, visits: &Visits<T>, best: &mut [Vec<Candidate>]) -> Result<()> {
        /// Keeps a bar clear of rounding, so that a row that ties with it is still looked at.
        const SLACK: f64 = 1.0 - 1e-5;
        let (graph, Request { top, per_degree, .. }) = (self.graph, self.request);
        let unit = if per_degree { graph.scale().to_caller(1.0) } else { 1.0 };
        let factor = |row: usize| self.factors.as_ref().map_or(1.0, |factors| factors[row]);
        let ease = |row| T::round_from(factor(row).recip());
        // Visits × factor must pass a column's bar to make its list, and few do.
        let mut bars = vec![T::default(); best.len()];
        let mut rows = 0..0;
        while rows.end < graph.node_count() {
            self.job.check()?;
            // Bars rise fast at first, so the first blocks are short.
            rows = rows.end..graph.node_count().min(rows.end + (rows.end / 4).clamp(64, 1 << 16));
            for row in visits.rows_above(visits.rows_within(rows.clone()), &bars, ease) {
                let (row, ease) = (row as usize, ease(row as usize));
                for (column, own) in visits.row(row).enumerate() {
                    let (best, scale) = (&mut best[column], visits.columns[column].scale);
                    if own > bars[column] * ease {
                        let score = own.into() * scale * factor(row) / unit;
                        best.extend(
                            (score > 0.0).then(|| Candidate { score, node: graph.nodes()[row] }),
                        );
                    }
                    if best.len() == 2 * top {
                        let least = best.select_nth_unstable_by(top - 1, better_first).1.score;
                        bars[column] = T::round_from(least * unit / scale * SLACK);
                        best.truncate(top);
                    }
                }
            }
        }
        for best in best {
            self.job.check()?;
            best.sort_unstable_by(better_first);
            best.truncate(top);
            best.shrink_to_fit();
        }
        Ok(())
    }
}

fn better_first(a: &Candidate, b: &Candidate) -> Ordering {
    // Positive floats compare as their bits do.
    b.score.to_bits().cmp(&a.score.to_bits()).then(a.node.cmp(&b.node))
}
