//! KONECT's first line, such as `% bip unweighted`.

use crate::error::Result;
use crate::graph::edges::EdgeList;
use crate::ids::{ABSENT, Texts};
use crate::runtime::Job;

pub const SIDES_WARNING: &str = "this bipartite graph numbers each side on its own, so its nodes \
                                 are named left:1, left:2, ... and right:1, right:2, ...";

#[derive(Clone, Copy)]
pub struct Format {
    pub is_bipartite: bool,
    /// The third column holds weights, however much they look like times.
    pub is_weighted: bool,
}

impl Format {
    pub fn find(head: &[u8]) -> Option<Self> {
        let line = head
            .trim_ascii_start()
            .strip_prefix(b"%")?
            .split(|byte| b"\r\n".contains(byte))
            .next()?;
        let mut words = str::from_utf8(line).ok()?.split_whitespace();
        let shape = words.next().filter(|word| ["sym", "asym", "bip"].contains(word))?;
        let is_weighted = words.next().is_some_and(|word| {
            ["posweighted", "weighted", "multiposweighted", "multiweighted"].contains(&word)
        });
        Some(Self { is_bipartite: shape == "bip", is_weighted })
    }
}

/// Renumbers the list so that source 1 and target 1 are two nodes, and returns the new ids.
pub fn separate_sides(ids: &Texts, list: &mut EdgeList, job: &Job) -> Result<Texts> {
    let mut new_ids = Texts::default();
    let mut positions = vec![[ABSENT; 2]; ids.len()];
    for (source, target) in list.sources.iter_mut().zip(&mut list.targets) {
        job.check()?;
        for (side, prefix, node) in [(0, "left:", source), (1, "right:", target)] {
            let position = &mut positions[*node as usize][side];
            if *position == ABSENT {
                *position = new_ids.len() as u32;
                new_ids.push(&[prefix.as_bytes(), ids.get(*node as usize)].concat());
            }
            *node = *position;
        }
    }
    Ok(new_ids)
}
