//! What the published rule says about some nodes at each of several lengths, from one pass.

use std::sync::Mutex;

use ndarray::Array2;

use super::classify::check_priors;
use crate::error::Result;
use crate::graph::Graph;
use crate::kernel::{Plan, Probe, Reading, Real, SeedSets, Settings};
use crate::refuse;
use crate::runtime::Job;

/// For each length: the class of each node, or -1 where no walk visits it, and each class's Z.
pub type Choices = (Array2<i32>, Vec<Vec<f64>>);

/// The lengths must ascend.
pub fn choices<T: Real>(
    graph: &Graph,
    sets: &SeedSets,
    priors: &[f64],
    nodes: &[i64],
    lengths: &[usize],
    settings: Settings,
    job: &Job,
) -> Result<Choices> {
    check_priors(sets, priors)?;
    let row = |&node: &i64| graph.rows().get(node as usize).map(|&row| row as usize);
    let Some(rows) = nodes.iter().map(row).collect::<Option<Vec<_>>>() else {
        refuse!("a node is not one of the graph's {}", graph.node_count());
    };
    if lengths.is_empty() || !lengths.is_sorted_by(|a, b| a < b) {
        refuse!("lengths must ascend");
    }
    let probe = Probe { graph, rows: &rows, lengths };
    if Plan::<T>::suits(graph) {
        let (found, is_doubtful) = attempt::<T>(&probe, sets, priors, settings, job)?;
        if !is_doubtful || size_of::<T>() == size_of::<f64>() {
            return Ok(found);
        }
    }
    Ok(attempt::<f64>(&probe, sets, priors, settings, job)?.0)
}

/// Also returns whether anything was lost to underflow.
fn attempt<T: Real>(
    probe: &Probe,
    sets: &SeedSets,
    priors: &[f64],
    settings: Settings,
    job: &Job,
) -> Result<(Choices, bool)> {
    let leaders = Array2::<u64>::zeros((probe.lengths.len(), probe.rows.len()));
    let reserved = 12 * leaders.len();
    let found = Mutex::new((leaders, vec![vec![0.0; sets.len()]; probe.lengths.len()], false));
    probe.run::<T>(sets, settings, reserved, job, |Reading { set, length, totals, visits }| {
        let (leaders, returned, is_doubtful) =
            &mut *found.lock().expect("no thread panics with it");
        for (leader, visits) in leaders.row_mut(length).iter_mut().zip(visits) {
            *leader = rank(visits * totals.scale * priors[set], set).max(*leader);
        }
        returned[length][set] = totals.returned;
        *is_doubtful |= totals.lost || totals.doubt > 0.0;
    })?;
    let (leaders, returned, is_doubtful) = found.into_inner().expect("no thread panics with it");
    Ok(((leaders.mapv(|leader| !(leader as u32) as i32), returned), is_doubtful))
}

/// A number that is larger for a higher score and, among scores equal to six digits, for an earlier
/// class. Its low half is the class inverted, and it is 0, for class -1, without a score.
fn rank(score: f64, class: usize) -> u64 {
    if score > 0.0 {
        (score.to_bits() + (1 << 31)) >> 32 << 32 | u64::from(!(class as u32))
    } else {
        0
    }
}
