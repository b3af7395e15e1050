//! Splits one node's betweenness by the seeds at which its walks start and end.
//!
//! These are the lattice's steps, launched from the node and stopped at the seeds. What layer t
//! leaves at a seed is that seed's part of the node's a_t (backward) and b_t (forward). A part of
//! a_t counts h_(L-t) times, and a part of b_t counts a_1 + … + a_(L-t) times.
//!
//! On a symmetric graph the two parts differ only by the seed's degree, so a set needs one lane,
//! and two sets in f64 cost what they cost `betweenness` in f32.

use super::lanes::unit;
use super::layers::Layers;
use super::plan::{Plan, Settings};
use super::seeds::SeedSets;
use super::tile::Tile;
use crate::error::Result;
use crate::graph::Graph;
use crate::refuse;
use crate::runtime::Job;

/// The walks of one seed set through the node.
pub struct Traffic {
    /// The logarithm of betweenness × Z.
    pub log_visits: f64,
    /// For each seed of the set, the fraction of the visits whose walks start there.
    pub starts: Vec<f64>,
    pub ends: Vec<f64>,
}

/// Traces the walks of at most `length` steps through `row`, which must be in none of the sets.
pub fn trace(
    graph: &Graph,
    row: u32,
    sets: &SeedSets,
    length: usize,
    settings: Settings,
    job: &Job,
) -> Result<Vec<Traffic>> {
    if sets.iter().any(|set| set.binary_search(&row).is_ok()) {
        refuse!("no seed set of a trace may hold its node");
    }
    let sides = graph.sides().count();
    let origins = SeedSets::from_rows(vec![vec![row]; (sets.len() * sides).div_ceil(2)]);
    let reserved = sets.iter().map(Vec::len).sum::<usize>() * 3 * size_of::<Parts>();
    let mut plan = Plan::<f64>::new(graph, &origins, 2, settings, reserved)?;
    if !graph.is_symmetric() {
        // A walk may end at a seed that has no way out, so its forward value has to be kept.
        for &seed in sets.iter().flatten() {
            plan.inverse_degrees[seed as usize] = outflow(graph, seed).recip();
        }
    }
    let mut ledgers: Vec<_> = sets.iter().map(|set| Ledger::new(set.len())).collect();
    let (width, early) = (plan.tile_width() * 2 / sides, (length - 1) / 2);
    let tiles = sets.chunks(width).zip(ledgers.chunks_mut(width));
    plan.each_tile(job, length - 1 + early, tiles, |layers, _, (sets, ledgers)| {
        walk(graph, layers, row, sets, length - 1, |step, set, arrivals| {
            ledgers[set].count(arrivals);
            if step > early {
                ledgers[set].credit(arrivals, length - step);
            }
        })?;
        // An early layer's weight is known only after a late one, so it is made again.
        walk(graph, layers, row, sets, early, |step, set, arrivals| {
            ledgers[set].credit(arrivals, length - step)
        })
    })?;
    let close = |Ledger { mut starts, mut ends, .. }| {
        let total = normalise(&mut starts).min(normalise(&mut ends));
        let log_visits = total.ln() + outflow(graph, row).ln() - 2.0 * unit::<f64>().ln();
        Traffic { log_visits, starts, ends }
    };
    Ok(ledgers.into_iter().map(close).collect())
}

/// Of a and of b. As in the lattice, a is over the node's degree, and both are in `unit`s.
type Parts = (f64, f64);

/// Calls `report(step, index of a set, each seed's parts)` for each of the first `steps` layers.
fn walk(
    graph: &Graph,
    layers: &mut Layers<f64>,
    row: u32,
    sets: &[Vec<u32>],
    steps: usize,
    mut report: impl FnMut(usize, usize, &[Parts]),
) -> Result<()> {
    let (mut layer, lanes) = (layers.start(), layers.tile.lanes);
    let stops = Tile { sets, lanes, ..Tile::default() };
    let start = &mut layer.planes[0].values[row as usize * lanes..][..lanes];
    start.fill(start[0]);
    let divisor = if graph.is_symmetric() { 1.0 } else { outflow(graph, row) };
    for step in 1..=steps {
        layers.advance(&mut layer)?;
        let (forward, backward) = (&layer.planes[0], &layer.planes[layer.planes.len() - 1]);
        for (column, set) in sets.iter().enumerate() {
            let parts = |&seed: &u32| {
                let cell = seed as usize * lanes + column;
                let a = backward.values[cell] / (divisor * set.len() as f64);
                (a, forward.values[cell] * outflow(graph, seed))
            };
            report(step, column, &set.iter().map(parts).collect::<Vec<_>>());
        }
        stops.erase(&mut layer.planes);
    }
    layers.release(layer.planes);
    Ok(())
}

/// What a forward value is divided by.
fn outflow(graph: &Graph, row: u32) -> f64 {
    let degree = graph.degrees()[row as usize];
    if degree > 0.0 { degree } else { 1.0 }
}

/// One set's sums.
struct Ledger {
    /// Over all its seeds and the first 0, 1, 2, … steps.
    totals: Vec<Parts>,
    starts: Vec<f64>,
    ends: Vec<f64>,
}

impl Ledger {
    fn new(seeds: usize) -> Self {
        Self { totals: vec![(0.0, 0.0)], starts: vec![0.0; seeds], ends: vec![0.0; seeds] }
    }

    fn count(&mut self, arrivals: &[Parts]) {
        let before = self.totals[self.totals.len() - 1];
        self.totals.push(arrivals.iter().fold(before, |sums, (a, b)| (sums.0 + a, sums.1 + b)));
    }

    /// Adds the walks with one leg in `arrivals`, and another of at most `steps_left` steps.
    fn credit(&mut self, arrivals: &[Parts], steps_left: usize) {
        let (arrived, returned) = self.totals[steps_left];
        for (seed, (a, b)) in arrivals.iter().enumerate() {
            self.starts[seed] += a * returned;
            self.ends[seed] += b * arrived;
        }
    }
}

/// Makes the values add up to 1, unless all are 0, and returns what they added up to.
fn normalise(values: &mut [f64]) -> f64 {
    let total: f64 = values.iter().sum();
    if total > 0.0 {
        values.iter_mut().for_each(|value| *value /= total);
    }
    total
}
