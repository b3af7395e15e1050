//! The k most probable D-walks through a node, exactly, as pairs of legs.

use super::legs::{Legs, Path, Side, TIE};
use crate::error::Result;
use crate::graph::Graph;
use crate::kernel::Traffic;
use crate::runtime::{Job, memory};

pub struct Walk {
    pub nodes: Vec<u32>,
    /// That a walk of the class, from a seed picked at random, takes just this path.
    pub probability: f64,
    /// Its fraction of the node's betweenness.
    pub fraction: f64,
}

/// The `k` most probable walks of at most `length` steps, in order, or all if there are fewer.
pub fn most_probable(
    graph: &Graph,
    seeds: &[u32],
    traffic: &Traffic,
    length: usize,
    k: usize,
    max_memory: Option<usize>,
    job: &Job,
) -> Result<Vec<Walk>> {
    let mut legs = [true, false].map(|inbound| {
        let other_way = seeds.iter().map(|&seed| traffic.fewest_steps(seed, !inbound)).min();
        let max_steps = (length as u32).saturating_sub(other_way.unwrap_or(0));
        Legs::new(Side { graph, seeds, traffic, inbound }, k, max_steps)
    });
    // The best so far, in ascending order of cost.
    let (mut pairs, mut allowed) = (Vec::<(f64, [Path; 2])>::new(), 0);
    let bar =
        |pairs: &[(f64, _)]| pairs.get(k - 1).map_or(f64::INFINITY, |last| last.0 - 4.0 * TIE);
    loop {
        // Any other pair needs a new leg on one side or the other.
        let estimate = |side: usize| legs[side].next_cost() + legs[1 - side].least_cost();
        let side =
            usize::from((estimate(1), legs[1].found.len()) < (estimate(0), legs[0].found.len()));
        if estimate(side) >= bar(&pairs) {
            break;
        }
        if let Some(leg) = legs[side].advance() {
            for &other in &legs[1 - side].found {
                let cost = leg.cost + other.cost;
                if cost < bar(&pairs) && (leg.steps + other.steps) as usize <= length {
                    let pair = if side == 0 { [leg, other] } else { [other, leg] };
                    pairs.insert(pairs.partition_point(|pair| pair.0 <= cost), (cost, pair));
                    pairs.truncate(k);
                }
            }
        }
        job.check()?;
        let used: usize = legs.iter().map(Legs::bytes).sum();
        if used > allowed {
            allowed = 2 * used;
            memory::require(allowed, max_memory, "the search for the likeliest walks")?;
        }
    }
    let walk = |(cost, [way_in, way_out]): (f64, [Path; 2])| {
        let rows = legs[0].rows(way_in).into_iter().skip(1).rev().chain(legs[1].rows(way_out));
        let visits = rows.clone().filter(|&row| row == traffic.origin).count();
        let logarithm = -cost - (seeds.len() as f64).ln();
        Walk {
            nodes: rows.map(|row| graph.nodes()[row as usize]).collect(),
            probability: logarithm.exp(),
            fraction: (visits as f64 * (logarithm - traffic.log_visits).exp()).min(1.0),
        }
    };
    Ok(pairs.into_iter().map(walk).collect())
}
