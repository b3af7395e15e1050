//! Chooses columns by the user's word, by their names, or by what they hold. Parquet files
//! go through here too.

mod edges;
mod labels;

use super::names::Name;
use super::weights::looks_numeric;
use crate::error::{Result, show};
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
