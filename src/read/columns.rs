//! Chooses columns by the user's word, by their names, or by what they hold. Text and Parquet share it.

use std::collections::HashSet;

use super::fault::show;
use super::names::{EndsKind, Name, find_ends};
use super::weights::{looks_like_time, looks_numeric};
use crate::error::Result;
use crate::refuse;

pub struct Column {
    /// None when the file has no header.
    pub name: Option<String>,
    /// The cells of the first rows, without the empty ones.
    pub values: Vec<String>,
}

/// The user's choices, each a name or a position from 1.
#[derive(Clone, Default)]
pub struct Picks {
    /// The source, or the node.
    pub first: Option<String>,
    /// The target, or the label.
    pub second: Option<String>,
    /// Or `none`.
    pub weight: Option<String>,
}

impl Picks {
    pub fn refuses_weights(&self) -> bool {
        self.weight.as_ref().is_some_and(|pick| pick.eq_ignore_ascii_case("none"))
    }

    /// The picks that only a header can satisfy.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        let weight = self.weight.as_ref().filter(|_| !self.refuses_weights());
        let all = self.first.iter().chain(&self.second).chain(weight);
        all.filter(|pick| pick.parse::<usize>().is_err())
    }
}

#[derive(Clone, Copy)]
pub struct Choice {
    pub first: usize,
    pub second: usize,
    pub weight: Option<usize>,
}

/// The same name, give or take case and punctuation.
pub fn is_called(cell: &str, pick: &str) -> bool {
    cell == pick || Name::new(cell) == Name::new(pick) && Name::new(pick) != Name::default()
}

pub struct Columns {
    columns: Vec<Column>,
    names: Vec<Name>,
}

impl Columns {
    pub fn new(columns: Vec<Column>) -> Self {
        let names = Name::all(columns.iter().flat_map(|column| &column.name));
        Self { columns, names }
    }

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

    pub fn for_labels(&self, picks: &Picks) -> Result<Choice> {
        let label = self.pick(&picks.second, "--label")?;
        let others = self.usable(&[label]);
        let node = self.pick(&picks.first, "--node")?.or_else(|| {
            let named = self.best(&others, Name::node_rank).first().copied();
            // A dataframe's index holds the nodes, unless it only counts the rows.
            let is_key = |&column: &usize| {
                self.names.get(column).is_some_and(Name::is_index)
                    && (self.columns.len() == 2 || !self.is_index(column))
            };
            let named = named.or(others.iter().copied().find(is_key));
            let is_class = |column| self.name(column).class_rank().is_some();
            named.or(match others[..] {
                [index, next, ..]
                    if self.is_index(index)
                        && !is_class(next)
                        && others.len() + label.iter().len() > 2 =>
                {
                    Some(next)
                }
                _ => others
                    .iter()
                    .copied()
                    .find(|&column| !is_class(column))
                    .or(others.first().copied()),
            })
        });
        let Some(node) = node.filter(|&node| Some(node) != label) else {
            refuse!("--node and --label must be different columns");
        };
        let second = label.map_or_else(|| self.find_label(node), Ok)?;
        Ok(Choice { first: node, second, weight: None })
    }

    /// Which column has which role, and which have none.
    pub fn describe(&self, choice: Choice, [first, second]: [&str; 2]) -> String {
        let mut parts = vec![
            format!("{first} {}", self.list(&[choice.first])),
            format!("{second} {}", self.list(&[choice.second])),
        ];
        parts.extend(choice.weight.map(|weight| format!("weight {}", self.list(&[weight]))));
        let unused = self.usable(&[Some(choice.first), Some(choice.second), choice.weight]);
        parts.extend((!unused.is_empty()).then(|| format!("unused {}", self.list(&unused))));
        parts.join(", ")
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        let values = &self.columns[column].values;
        2 * values.iter().filter(|value| looks_numeric(value)).count() > values.len()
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
        if [source, target]
            .iter()
            .any(|&end| free.contains(&end) && self.name(end).weight_rank() == Some(0))
        {
            refuse!(
                "an edge needs a source and a target, but there are only {}; choose with --source and --target",
                self.list(&free)
            );
        }
        let rest = &free[needed..];
        let holds_ids = |&column: &usize| {
            !self.is_numeric(column)
                && (self.overlap(column, source) || self.overlap(column, target))
        };
        let is_clear = match self.has_header() {
            true => {
                rest.is_empty()
                    || self.overlap(source, target)
                    || rest.len() == 1 && self.is_numeric(rest[0])
            }
            false => true,
        };
        if !is_clear || rest.first().is_some_and(holds_ids) {
            refuse!(
                "the ends of an edge could be any of {}; choose with --source and --target",
                self.list(&free)
            );
        }
        Ok((source, target))
    }

    /// Whether the columns are too many numbers for an edge, or a square with zeros on its diagonal.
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
            "{list} (starting with {example}) {why}; choose with --weight {position} or --weight none"
        )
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

    fn pick(&self, pick: &Option<String>, option: &str) -> Result<Option<usize>> {
        let Some(pick) = pick else { return Ok(None) };
        let all: Vec<_> = (0..self.columns.len()).collect();
        let named = |is_match: &dyn Fn(&str) -> bool| -> Vec<usize> {
            let is_match =
                |&column: &usize| self.columns[column].name.as_deref().is_some_and(is_match);
            all.iter().copied().filter(is_match).collect()
        };
        let exact = named(&|name| name == pick);
        let matches = if exact.is_empty() { named(&|name| is_called(name, pick)) } else { exact };
        match (pick.parse::<usize>(), &matches[..]) {
            (Ok(position), _) if (1..=all.len()).contains(&position) => Ok(Some(position - 1)),
            (_, &[column]) => Ok(Some(column)),
            (_, []) => refuse!(
                "{option} {pick} matches no column; give a name or a position from 1 among {}",
                self.list(&all)
            ),
            _ => refuse!("{option} {pick} matches several columns; give a position from 1"),
        }
    }

    /// The columns that have a name or a value, and are not `taken`.
    fn usable(&self, taken: &[Option<usize>]) -> Vec<usize> {
        let is_blank = |Column { name, values }: &Column| {
            values.is_empty() && name.as_ref().is_none_or(String::is_empty)
        };
        (0..self.columns.len())
            .filter(|&at| !is_blank(&self.columns[at]) && !taken.contains(&Some(at)))
            .collect()
    }

    /// Those `among` the columns whose names have the best rank.
    fn best(&self, among: &[usize], rank: fn(&Name) -> Option<u8>) -> Vec<usize> {
        let best = among.iter().filter_map(|&column| rank(self.name(column))).min();
        among
            .iter()
            .copied()
            .filter(|&column| best.is_some() && rank(self.name(column)) == best)
            .collect()
    }

    fn has_header(&self) -> bool {
        !self.names.iter().all(Name::is_placeholder)
    }

    fn name(&self, column: usize) -> &Name {
        self.names.get(column).unwrap_or(Name::NONE)
    }

    fn is_index(&self, column: usize) -> bool {
        let is_whole = |value: &String| value.parse::<u64>().is_ok();
        self.names.get(column).is_some_and(Name::is_index)
            && self.columns[column].values.iter().all(is_whole)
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

    fn list(&self, columns: &[usize]) -> String {
        const LISTED: usize = 12;
        let describe = |&column: &usize| match &self.columns[column].name {
            Some(name) if !name.is_empty() => show(name),
            _ => format!("column {}", column + 1),
        };
        let mut names: Vec<_> = columns.iter().take(LISTED).map(describe).collect();
        names.extend((columns.len() > LISTED).then(|| format!("{} more", columns.len() - LISTED)));
        match names.pop().unwrap_or_default() {
            last if names.is_empty() => last,
            last => format!("{} and {last}", names.join(", ")),
        }
    }
}
