//! Splits one node's betweenness by the seeds at which its walks start and end.
//!
//! These are the lattice's steps, launched from the node and stopped at the seeds. What layer t
//! leaves at a seed is that seed's part of the node's a_t (backward) and b_t (forward). A part of
//! a_t counts h_(L-t) times, and a part of b_t counts a_1 + … + a_(L-t) times.
//!
//! On a symmetric graph the two parts differ only by the seed's degree, so a set needs one lane,
//! and two sets in f64 cost what they cost `betweenness` in f32.

use rayon::prelude::*;

use super::lanes::unit;
use super::layers::{Layer, Layers};
use super::plan::{Plan, Settings};
use super::seeds::SeedSets;
use super::tile::Tile;
use crate::error::Result;
use crate::graph::Graph;
use crate::refuse;
use crate::runtime::{Job, memory};

/// The walks of one seed set through the node.
pub struct Traffic {
    pub origin: u32,
    /// The logarithm of betweenness × Z.
    pub log_visits: f64,
    /// For each seed of the set, the fraction of the visits whose walks start there.
    pub starts: Vec<f64>,
    pub ends: Vec<f64>,
    /// The sums of a and of b over all the seeds and the first 0, 1, 2, … steps.
    totals: Vec<Parts>,
    /// For each plane and row, its largest value in any layer, and the first step that gave it one.
    peaks: Vec<Vec<(f64, u32)>>,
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
    let plan = |stored: usize| {
        let cells = |set: &Vec<u32>| (3 + stored) * set.len() + sides * graph.node_count();
        let reserved = sets.iter().map(cells).sum::<usize>() * size_of::<Parts>();
        Plan::<f64>::new(graph, &origins, 2, settings, reserved)
    };
    // An early layer's weight is known only after a late one. It is stored, or else made again.
    let early = (length - 1) / 2;
    let (mut plan, repeated) = match plan(early) {
        Ok(plan) => (plan, 0),
        Err(_) => (plan(0)?, early),
    };
    if !graph.is_symmetric() {
        // A walk may end at a seed that has no way out, so its forward value has to be kept.
        for &seed in sets.iter().flatten() {
            plan.inverse_degrees[seed as usize] = outflow(graph, seed).recip();
        }
    }
    let blank = |set: &Vec<u32>| Traffic::new(graph, row, set.len());
    let mut traffic = sets.iter().map(blank).collect::<Result<Vec<_>>>()?;
    let width = plan.tile_width() * 2 / sides;
    let tiles = sets.chunks(width).zip(traffic.chunks_mut(width));
    plan.each_tile(job, length - 1 + repeated, tiles, |layers, _, (sets, traffic)| {
        let mut stored = Vec::new();
        walk(graph, layers, row, sets, length - 1, |layer, set, arrivals| {
            traffic[set].count(layer, set, &arrivals);
            if layer.step > early {
                traffic[set].credit(&arrivals, length - layer.step);
            } else if repeated == 0 {
                stored.push((set, arrivals, length - layer.step));
            }
        })?;
        stored.into_iter().for_each(|(set, arrivals, left)| traffic[set].credit(&arrivals, left));
        walk(graph, layers, row, sets, repeated, |layer, set, arrivals| {
            traffic[set].credit(&arrivals, length - layer.step)
        })
    })?;
    for own in &mut traffic {
        let total = normalise(&mut own.starts).min(normalise(&mut own.ends));
        own.log_visits = total.ln() + outflow(graph, row).ln() - 2.0 * unit::<f64>().ln();
    }
    Ok(traffic)
}

/// Of a and of b. As in the lattice, a is over the node's degree, and both are in `unit`s.
type Parts = (f64, f64);

/// Calls `report(layer, index of a set, each seed's parts)` for each of the first `steps` layers.
fn walk(
    graph: &Graph,
    layers: &mut Layers<f64>,
    row: u32,
    sets: &[Vec<u32>],
    steps: usize,
    mut report: impl FnMut(&Layer<f64>, usize, Vec<Parts>),
) -> Result<()> {
    let (mut layer, lanes) = (layers.start(), layers.tile.lanes);
    let stops = Tile { sets, lanes, ..Tile::default() };
    let start = &mut layer.planes[0].values[row as usize * lanes..][..lanes];
    start.fill(start[0]);
    let divisor = if graph.is_symmetric() { 1.0 } else { outflow(graph, row) };
    for _ in 0..steps {
        layers.advance(&mut layer)?;
        let (forward, backward) = (&layer.planes[0], &layer.planes[layer.planes.len() - 1]);
        for (column, set) in sets.iter().enumerate() {
            let parts = |&seed: &u32| {
                let cell = seed as usize * lanes + column;
                let a = backward.values[cell] / (divisor * set.len() as f64);
                (a, forward.values[cell] * outflow(graph, seed))
            };
            report(&layer, column, set.iter().map(parts).collect());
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

impl Traffic {
    /// Of any way from a row in to the node, or out from the node to it. `u32::MAX` if there is none.
    pub fn fewest_steps(&self, row: u32, inbound: bool) -> u32 {
        let (peak, step) = self.peak(row, inbound);
        if peak > 0.0 { step } else { u32::MAX }
    }

    /// No such way has a probability above e to minus this.
    pub fn least_cost(&self, graph: &Graph, row: u32, inbound: bool) -> f64 {
        let factor = match (inbound, graph.is_symmetric()) {
            (true, true) => outflow(graph, self.origin),
            (true, false) => 1.0,
            (false, _) => outflow(graph, row),
        };
        (unit::<f64>().ln() - (self.peak(row, inbound).0 * factor).ln()).max(0.0)
    }

    fn peak(&self, row: u32, inbound: bool) -> (f64, u32) {
        self.peaks[if inbound { self.peaks.len() - 1 } else { 0 }][row as usize]
    }

    fn new(graph: &Graph, origin: u32, seeds: usize) -> Result<Self> {
        let peaks =
            graph.sides().map(|_| memory::zeros(graph.node_count())).collect::<Result<_>>()?;
        let (starts, ends, totals) = (vec![0.0; seeds], vec![0.0; seeds], vec![(0.0, 0.0)]);
        Ok(Self { origin, log_visits: 0.0, starts, ends, totals, peaks })
    }

    /// Notes a new layer, in which the set has this column.
    fn count(&mut self, layer: &Layer<f64>, column: usize, arrivals: &[Parts]) {
        let before = self.totals[self.totals.len() - 1];
        self.totals.push(arrivals.iter().fold(before, |sums, (a, b)| (sums.0 + a, sums.1 + b)));
        for (peaks, plane) in self.peaks.iter_mut().zip(&layer.planes) {
            let rows = plane.values.par_chunks_exact(plane.values.len() / peaks.len());
            peaks.par_iter_mut().zip(rows).with_min_len(1 << 15).for_each(|((peak, step), row)| {
                if row[column] > *peak {
                    *step = if *peak == 0.0 { layer.step as u32 } else { *step };
                    *peak = row[column];
                }
            });
        }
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
