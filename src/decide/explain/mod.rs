//! Why one node has its class: the seeds behind its betweenness, and its most probable walks.
//!
//! A D-walk through the node is two *legs*: from a seed to the first visit, and from there to a
//! seed. `legs` finds those of each side in order of probability, and `walks` pairs them.
//! `nearest` is for a node that no walk reaches.

mod legs;
mod nearest;
mod walks;

pub use nearest::{Nearest, nearest};
pub use walks::Walk;

use rayon::prelude::*;

use crate::error::Result;
use crate::graph::Graph;
use crate::kernel::{Plan, SeedSets, Settings, Traffic, trace};
use crate::limits::check_length;
use crate::refuse;
use crate::runtime::Job;

/// What the walks of one class say about the node.
pub struct Evidence {
    pub betweenness: f64,
    pub starts: Shares,
    pub ends: Shares,
    /// The most probable first.
    pub walks: Vec<Walk>,
}

/// Seeds, as nodes, and the fraction of the betweenness that each accounts for. None is 0.
pub type Shares = (Vec<u32>, Vec<f64>);

pub struct Question<'a> {
    pub node: usize,
    pub length: usize,
    /// How many walks to find for each class.
    pub walks: usize,
    /// Each class's Z at this length, where it is known.
    pub returned: &'a [Option<f64>],
}

/// The evidence for each of `sets`, none of which may hold the node.
pub fn explain(
    graph: &Graph,
    sets: &SeedSets,
    question: &Question,
    settings: Settings,
    job: &Job,
) -> Result<Vec<Evidence>> {
    let &Question { node, length, walks, returned } = question;
    let row = graph.row(node)?;
    check_length(length)?;
    if returned.len() != sets.len() || walks == 0 {
        refuse!("there must be a Z for each class, and at least one walk to find");
    }
    let traffic = trace(graph, row, sets, length, settings, job)?;
    let limit = settings.max_memory.map(|bytes| bytes / sets.len().max(1));
    let evidence = |(class, traffic): (usize, Traffic)| {
        let (seeds, log_visits) = (&sets[class], traffic.log_visits);
        let [starts, ends] = [&traffic.starts, &traffic.ends].map(|own| shares(graph, seeds, own));
        if log_visits == f64::NEG_INFINITY {
            return Ok(Evidence { betweenness: 0.0, starts, ends, walks: Vec::new() });
        }
        let returned = match returned[class].filter(|&returned| returned > 0.0) {
            Some(returned) => returned,
            None => count_returned(graph, &sets.select(&[class]), length, settings, job)?,
        };
        let walks = walks::most_probable(graph, seeds, &traffic, length, walks, limit, job)?;
        Ok(Evidence { betweenness: (log_visits - returned.ln()).exp(), starts, ends, walks })
    };
    traffic.into_par_iter().enumerate().map(evidence).collect()
}

fn shares(graph: &Graph, seeds: &[u32], fractions: &[f64]) -> Shares {
    let nodes = seeds.iter().map(|&row| graph.nodes()[row as usize]);
    nodes.zip(fractions.iter().copied()).filter(|&(_, fraction)| fraction > 0.0).unzip()
}

/// The Z of a single set.
fn count_returned(
    graph: &Graph,
    set: &SeedSets,
    length: usize,
    settings: Settings,
    job: &Job,
) -> Result<f64> {
    let plan = Plan::<f64>::new(graph, set, length, settings, 0)?;
    let total = plan.run(job, std::iter::once(()), |(), _| Ok(()))?[0];
    if total.lost || total.returned == 0.0 {
        refuse!("the walks of a class are too unlikely for float64; use weights that differ less");
    }
    Ok(total.returned)
}
