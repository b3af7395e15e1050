//! Turns a list of edges into a canonical matrix.

use super::Csr;
use crate::error::Result;
use crate::runtime::Job;

/// Nodes are in range, and weights are finite and not negative.
pub struct EdgeList {
    pub sources: Vec<u32>,
    pub targets: Vec<u32>,
    pub weights: Option<Vec<f64>>,
}

/// Repeated edges add up. Unless `directed`, a pair weighs the larger of its two directions.
pub fn to_csr(node_count: usize, list: EdgeList, directed: bool, job: &Job) -> Result<Csr> {
    let mut arcs = Vec::new();
    for (index, (&source, &target)) in list.sources.iter().zip(&list.targets).enumerate() {
        let weight = list.weights.as_ref().map_or(1.0, |weights| weights[index]);
        arcs.push(((source, target), [weight, 0.0]));
        if !directed {
            arcs.push(((target, source), [0.0, weight]));
        }
    }
    job.check()?;
    arcs.sort_by_key(|arc| arc.0);
    let (mut offsets, mut targets, mut weights) = (vec![0; node_count + 1], vec![], vec![]);
    for repeats in arcs.chunk_by(|a, b| a.0 == b.0) {
        let total = |side: usize| repeats.iter().map(|arc| arc.1[side]).sum::<f64>();
        let weight = total(0).max(total(1));
        if weight > 0.0 {
            offsets[repeats[0].0.0 as usize + 1] += 1;
            targets.push(repeats[0].0.1);
            weights.push(weight);
        }
    }
    (1..offsets.len()).for_each(|node| offsets[node] += offsets[node - 1]);
    Ok(Csr { offsets, targets, weights: Some(weights) })
}
