//! The best nodes for each seed set. They are chosen as each tile is finished, so the n × K table
//! never exists.

use std::cmp::Ordering;

use crate::error::Result;
use crate::graph::Graph;
use crate::kernel::{Column, ColumnWork, Plan, Real, SeedSets, Settings, Visits, redo_lost};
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

/// What a row's visits are multiplied by, besides the scale of their column.
enum Factors {
    Same(f64),
    ByRow(Vec<f64>),
}

fn row_factors(graph: &Graph, per_degree: bool) -> Factors {
    let per_unit = graph.scale().to_caller(1.0).recip().min(f64::MAX);
    if !per_degree {
        Factors::ByRow(graph.degrees().to_vec())
    } else if graph.is_symmetric() {
        Factors::Same(per_unit)
    } else {
        let mut factors = graph.incoming().row_weights();
        for (factor, degree) in factors.iter_mut().zip(graph.degrees()) {
            *factor = if *factor > 0.0 { (degree / *factor * per_unit).min(f64::MAX) } else { 0.0 };
        }
        Factors::ByRow(factors)
    }
}

struct Selection<'a> {
    graph: &'a Graph,
    request: Request,
    settings: Settings,
    job: &'a Job,
    factors: Factors,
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
        let totals = plan.run(self.job, best.chunks_mut(plan.tile_width()), |best, visits| {
            match &self.factors {
                Factors::Same(factor) => self.select(visits, best, |_| *factor),
                Factors::ByRow(factors) => self.select(visits, best, |row| factors[row]),
            }
        })?;
        indices.iter().zip(best).for_each(|(&index, best)| self.best[index] = best);
        Ok(totals)
    }
}

impl Selection<'_> {
    fn select<T: Real>(
        &self,
        visits: &Visits<T>,
        best: &mut [Vec<Candidate>],
        factor: impl Fn(usize) -> f64,
    ) -> Result<()> {
        const AHEAD: usize = 16;
        let (top, rows) = (self.request.top, visits.rows());
        let scales: Vec<f64> = visits.columns.iter().map(|column| column.scale).collect();
        // A score under its column's bar cannot make the list, and most are.
        let mut bars = vec![f64::from_bits(1); best.len()];
        for index in 0..rows.len() {
            if index % (1 << 14) == 0 {
                self.job.check()?;
            }
            visits.prefetch(rows.row((index + AHEAD).min(rows.len() - 1)));
            let (row, factor) = (rows.row(index), factor(rows.row(index)));
            for (column, (visits, (scale, bar))) in
                visits.row(row).zip(scales.iter().zip(&mut bars)).enumerate()
            {
                let score = visits.into() * scale * factor;
                if score >= *bar {
                    let best = &mut best[column];
                    best.push(Candidate { score, node: self.graph.nodes()[row] });
                    if best.len() == 2 * top {
                        *bar = best.select_nth_unstable_by(top - 1, better_first).1.score;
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
