//! The source, target and weight of an edge list.

use std::collections::HashSet;

use super::{Choice, Columns, Picks};
use crate::error::{Result, show};
use crate::read::names::{EndsKind, Name, find_ends};
use crate::read::weights::looks_like_time;
use crate::refuse;

impl Columns {
    pub fn for_edges(&self, picks: &Picks) -> Result<Choice> {
        let picked_weight = match picks.refuses_weights() {
            true => None,
            false => self.pick(&picks.weight, "--weight")?,
        };
        let picked = (self.pick(&picks.first, "--source")?, self.pick(&picks.second, "--target")?);
        let (first, second) = self.find_ends(picked, picked_weight)?;
        if first == second || [Some(first), Some(second)].contains(&picked_weight) {
            refuse!("--source, --target and --weight must be different columns");
        }
        let weight = match picks.weight {
            Some(_) => picked_weight,
            None => self.find_weight(first, second)?,
        };
        Ok(Choice { first, second, weight })
    }

    fn find_ends(
        &self,
        picked: (Option<usize>, Option<usize>),
        weight: Option<usize>,
    ) -> Result<(usize, usize)> {
        let mut free = self.usable(&[picked.0, picked.1, weight]);
        let needed = usize::from(picked.0.is_none()) + usize::from(picked.1.is_none());
        let is_other = |column| {
            let name = self.name(column);
            self.is_index(column) || name.is_detail() || name.weight_rank().is_some()
        };
        let likely: Vec<_> = free.iter().copied().filter(|&column| !is_other(column)).collect();
        let named = find_ends(&self.names).filter(|ends| {
            let comes_early =
                likely.get(1).is_none_or(|&column| column >= ends.source.min(ends.target));
            ends.kind != EndsKind::Numbered || comes_early
        });
        match (picked, named.map(|ends| (ends.source, ends.target))) {
            ((Some(source), Some(target)), _) | ((None, None), Some((source, target))) => {
                return Ok((source, target));
            }
            ((Some(end), None) | (None, Some(end)), Some((a, b))) if end == a || end == b => {
                return Ok((picked.0.unwrap_or(a + b - end), picked.1.unwrap_or(a + b - end)));
            }
            ((None, None), _) if self.is_matrix(&free) => refuse!(
                "this looks like an adjacency matrix; save it as Matrix Market or .npz, or, \
                 if it is an edge list, choose columns with --source and --target"
            ),
            _ if likely.len() >= needed => free = likely,
            _ if free.len() > needed => free.retain(|&column| !self.is_index(column)),
            _ => {}
        }
        let (source, target) = match (picked, &free[..]) {
            ((Some(source), _), &[target, ..]) | ((_, Some(target)), &[source, ..]) => {
                (source, target)
            }
            (_, &[a, b, ..]) if self.name(a).is_target() && !self.name(b).is_target() => (b, a),
            (_, &[a, b, ..]) => (a, b),
            _ => refuse!(
                "an edge needs two columns, a source and a target; if they are there, set --sep"
            ),
        };
        let is_weight = |end| free.contains(&end) && self.name(end).weight_rank() == Some(0);
        if is_weight(source) || is_weight(target) {
            refuse!(
                "an edge needs two ends besides its weight, but there are only {}",
                self.list(&free)
            );
        }
        let rest = &free[needed..];
        let holds_ids = |&column: &usize| {
            !self.is_numeric(column)
                && (self.overlap(column, source) || self.overlap(column, target))
        };
        // Among several unknown names, the first two are the ends only if they share ids.
        let is_clear = !self.has_header()
            || rest.is_empty()
            || self.overlap(source, target)
            || rest.len() == 1 && self.is_numeric(rest[0]);
        if !is_clear || rest.first().is_some_and(holds_ids) {
            refuse!(
                "the ends of an edge could be any of {}; choose with --source and --target",
                self.list(&free)
            );
        }
        Ok((source, target))
    }

    /// Whether the columns are too many numbers for an edge, or a square with a zero diagonal.
    fn is_matrix(&self, columns: &[usize]) -> bool {
        const MANY: usize = 10;
        let numeric: Vec<_> = columns
            .iter()
            .copied()
            .filter(|&column| self.is_numeric(column) && !self.is_index(column))
            .collect();
        let has_zero = |(row, &column): (usize, &usize)| {
            let values = &self.columns[column].values;
            values.len() == numeric.len() && values[row].parse() == Ok(0.0)
        };
        numeric.len() + 1 >= columns.len()
            && (numeric.len() >= MANY
                || numeric.len() > 2 && numeric.iter().enumerate().all(has_zero))
    }

    fn find_weight(&self, source: usize, target: usize) -> Result<Option<usize>> {
        let mut others = self.usable(&[Some(source), Some(target)]);
        let doubtful = if self.has_header() {
            others.retain(|&column| {
                let has_digit = |value: &String| value.contains(|c: char| c.is_ascii_digit());
                match self.name(column).weight_rank() {
                    Some(0) => true,
                    Some(_) => self.columns[column].values.iter().any(has_digit),
                    None => self.is_numeric(column) && !self.is_index(column),
                }
            });
            match self.best(&others, Name::weight_rank)[..] {
                [] => {}
                [column] => return Ok(Some(column)),
                ref several => return self.doubt_weight(several, "could each be the weight"),
            }
            others.retain(|&column| {
                let name = self.name(column);
                !name.is_detail() && !name.is_identifier() && !self.holds_times(column)
            });
            "could be a weight or not"
        } else {
            others.retain(|&column| column > source.max(target));
            others.truncate(1);
            others.retain(|&column| self.is_numeric(column));
            if !others.iter().any(|&column| self.holds_times(column)) {
                return Ok(others.first().copied());
            }
            "holds what could be times or weights"
        };
        if others.is_empty() { Ok(None) } else { self.doubt_weight(&others, doubtful) }
    }

    fn doubt_weight<T>(&self, columns: &[usize], why: &str) -> Result<T> {
        let (list, position) = (self.list(columns), columns[0] + 1);
        let example = self.columns[columns[0]].values.first().map_or("nothing".into(), show);
        refuse!(
            "{list} (starting with {example}) {why}; \
             choose with --weight {position} or --weight none"
        )
    }

    fn holds_times(&self, column: usize) -> bool {
        let values = &self.columns[column].values;
        // A few may be 0 for "not known".
        10 * values.iter().filter(|value| looks_like_time(value)).count() > 8 * values.len()
    }

    fn overlap(&self, a: usize, b: usize) -> bool {
        let values: HashSet<_> = self.columns[a].values.iter().collect();
        self.columns[b].values.iter().any(|value| values.contains(value))
    }
}
