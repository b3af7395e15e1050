//! What the published rule says about some nodes at each of several lengths, from one pass.
//!
//! Several *groups* of classes, such as the folds of a cross-validation, can share that pass. Each
//! has its own seed sets, priors and nodes.

use std::sync::Mutex;

use ndarray::Array2;

use crate::error::Result;
use crate::graph::Graph;
use crate::kernel::{Observation, Plan, Probe, Real, SeedSets, Settings};
use crate::refuse;
use crate::runtime::Job;

pub struct Choices {
    /// For each group, lengths × nodes: the class, or -1 where no walk visits the node.
    pub classes: Vec<Array2<i32>>,
    /// For each length, each set's Z.
    pub returned: Vec<Vec<f64>>,
}

/// `sets` and `priors` have equally many classes for each group of `nodes`, one group after another.
pub fn choices<T: Real>(
    graph: &Graph,
    sets: &SeedSets,
    priors: &[f64],
    nodes: &[Vec<usize>],
    lengths: &[usize],
    settings: Settings,
    job: &Job,
) -> Result<Choices> {
    if sets.is_empty() || priors.len() != sets.len() || !sets.len().is_multiple_of(nodes.len()) {
        refuse!("the groups must have equally many classes, each with a prior");
    }
    if !lengths.is_sorted_by(|a, b| a < b) {
        refuse!("the lengths must ascend");
    }
    let rows_of = |nodes: &Vec<usize>| nodes.iter().map(|&node| graph.row(node)).collect();
    let groups: Vec<Vec<u32>> = nodes.iter().map(rows_of).collect::<Result<_>>()?;
    let class_count = sets.len() / groups.len();
    let rows: Vec<_> = (0..sets.len()).map(|set| &groups[set / class_count][..]).collect();
    let probe = Probe { graph, rows: &rows, lengths };
    if Plan::<T>::precisions(graph).next() == Some(false)
        && let (found, false) = attempt::<T>(&probe, sets, priors, class_count, settings, job)?
    {
        return Ok(found);
    }
    Ok(attempt::<f64>(&probe, sets, priors, class_count, settings, job)?.0)
}

/// Also returns whether anything was lost to underflow.
fn attempt<T: Real>(
    probe: &Probe,
    sets: &SeedSets,
    priors: &[f64],
    class_count: usize,
    settings: Settings,
    job: &Job,
) -> Result<(Choices, bool)> {
    let (lengths, groups) = (probe.lengths.len(), probe.rows.iter().step_by(class_count));
    let leaders: Vec<Array2<u64>> =
        groups.map(|rows| Array2::zeros((lengths, rows.len()))).collect();
    let reserved = 12 * leaders.iter().map(Array2::len).sum::<usize>();
    let found = Mutex::new((leaders, vec![vec![0.0; sets.len()]; lengths], false));
    probe.run::<T>(
        sets,
        settings,
        reserved,
        job,
        |Observation { set, length, totals, visits }| {
            let (leaders, returned, is_doubtful) =
                &mut *found.lock().expect("no thread panics with it");
            for (leader, visits) in
                leaders[set / class_count].row_mut(length).iter_mut().zip(visits)
            {
                *leader = rank(visits * totals.scale * priors[set], set % class_count).max(*leader);
            }
            returned[length][set] = totals.returned;
            *is_doubtful |= totals.lost || totals.doubt > 0.0;
        },
    )?;
    let (leaders, returned, is_doubtful) = found.into_inner().expect("no thread panics with it");
    let classes = leaders.iter().map(|all| all.mapv(|leader| !(leader as u32) as i32)).collect();
    Ok((Choices { classes, returned }, is_doubtful))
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
