//! What the published rule says about some nodes at each of several lengths, from one lattice.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ndarray::{Array2, Axis};

use super::classify::check_priors;
use crate::error::Result;
use crate::graph::Graph;
use crate::kernel::{Plan, Real, SeedSets, Settings};
use crate::refuse;
use crate::runtime::Job;

/// The class of each of `nodes` at each of the ascending `lengths`, or -1 where no walk visits it;
/// and each class's Z at each length.
pub fn choices<T: Real>(
    graph: &Graph,
    sets: &SeedSets,
    priors: &[f64],
    nodes: &[i64],
    lengths: &[usize],
    settings: Settings,
    job: &Job,
) -> Result<(Array2<i32>, Vec<Vec<f64>>)> {
    check_priors(sets, priors)?;
    let row = |&node: &i64| graph.rows().get(node as usize).map(|&row| row as usize);
    let Some(rows) = nodes.iter().map(row).collect::<Option<Vec<_>>>() else {
        refuse!("a node is not one of the graph's {}", graph.node_count());
    };
    if lengths.is_empty() || !lengths.is_sorted_by(|a, b| a < b) {
        refuse!("lengths must ascend");
    }
    let double = size_of::<T>() == size_of::<f64>();
    if !Plan::<T>::suits(graph) {
        return choices::<f64>(graph, sets, priors, nodes, lengths, settings, job);
    }

    let leaders = Array2::from_shape_simple_fn((lengths.len(), rows.len()), AtomicU64::default);
    let plan = Plan::<T>::new(graph, sets, lengths, settings, 12 * leaders.len())?;
    let mut returned = Array2::zeros((lengths.len(), sets.len()));
    let tiles = returned.axis_chunks_iter_mut(Axis(1), plan.tile_width());
    let columns = plan.run(job, tiles, |returned, visits| {
        let index = lengths.partition_point(|&length| length < visits.length);
        returned
            .row_mut(index)
            .iter_mut()
            .zip(&visits.columns)
            .for_each(|(z, column)| *z = column.returned);
        let leaders = leaders.row(index);
        for (&row, leader) in rows.iter().zip(leaders) {
            let scores = visits.row(row).zip(&visits.columns).zip(visits.first..);
            let ranks = scores.map(|((visits, column), class)| {
                rank(visits.into() * column.scale * priors[class], class)
            });
            leader.fetch_max(ranks.max().unwrap_or(0), Relaxed);
        }
        job.check()
    })?;
    if !double && columns.iter().any(|column| column.lost || column.doubt > 0.0) {
        return choices::<f64>(graph, sets, priors, nodes, lengths, settings, job);
    }
    let classes = leaders.map(|leader| !(leader.load(Relaxed) as u32) as i32);
    Ok((classes, returned.outer_iter().map(|row| row.to_vec()).collect()))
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
