//! The node and the class of a labels or sets file.

use std::collections::HashSet;

use super::{Choice, Columns, Picks};
use crate::error::Result;
use crate::read::names::Name;
use crate::refuse;

impl Columns {
    pub fn for_labels(&self, picks: &Picks) -> Result<Choice> {
        let label = self.pick(&picks.second, "--label")?;
        let node = self.pick(&picks.first, "--node")?.or_else(|| self.find_node(label));
        let Some(node) = node.filter(|&node| Some(node) != label) else {
            refuse!("--node and --label must be different columns");
        };
        let second = label.map_or_else(|| self.find_label(node), Ok)?;
        Ok(Choice { first: node, second, weight: None })
    }

    fn find_node(&self, label: Option<usize>) -> Option<usize> {
        let others = self.usable(&[label]);
        // A dataframe's index holds the nodes, unless it only counts the rows.
        let is_key = |&column: &usize| {
            self.names.get(column).is_some_and(Name::is_index)
                && (self.columns.len() == 2 || !self.is_index(column))
        };
        let is_no_class = |&column: &usize| self.name(column).class_rank().is_none();
        let after_index = match others[..] {
            [index, next, ..] if self.is_index(index) && self.usable(&[]).len() > 2 => Some(next),
            _ => None,
        };
        let named = self.best(&others, Name::node_rank).first().copied();
        named
            .or(others.iter().copied().find(is_key))
            .or(after_index.filter(is_no_class))
            .or(others.iter().copied().find(is_no_class))
            .or(others.first().copied())
    }

    fn find_label(&self, node: usize) -> Result<usize> {
        let mut others = self.usable(&[Some(node)]);
        if others.len() > 1 {
            others.retain(|&column| !self.is_index(column) && !self.name(column).is_remark());
        }
        // Gephi's `Label` is a caption: each node has its own, or none.
        let is_caption = |column: usize| {
            let values = &self.columns[column].values;
            let has_ids = self.name(node).node_rank() == Some(1);
            values.is_empty()
                || values.iter().collect::<HashSet<_>>().len() == values.len()
                    && values.len() > if has_ids { 2 } else { 20 }
        };
        match (&others[..], &self.best(&others, Name::class_rank)[..]) {
            // The first rows may all be unlabelled.
            ([], _) if node + 1 < self.columns.len() => Ok(node + 1),
            ([], _) => refuse!(
                "two columns are needed, a node and its label; if they are there, set --sep"
            ),
            (&[column], _) => Ok(column),
            (_, &[column]) if !is_caption(column) => Ok(column),
            _ => refuse!("the label could be any of {}; choose with --label", self.list(&others)),
        }
    }
}
