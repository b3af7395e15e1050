//! Returns the sums of boosted trees' leaves, as LightGBM's own `predict` does.
//!
//! That follows one row down one tree, and guesses half its branches wrong. Here many rows take
//! every split in turn, without a branch, which is about ten times as fast for small trees.

use std::str::FromStr;

use fearless_simd::{Level, dispatch};
use ndarray::{Array2, ArrayView2, Axis};

use crate::error::Result;
use crate::refuse;

const ROWS: usize = 64;

/// Splits are numbered from the root down. A child below 0 is the leaf `!child`.
struct Tree {
    columns: Vec<usize>,
    thresholds: Vec<f64>,
    left: Vec<i32>,
    right: Vec<i32>,
    leaves: Vec<f64>,
}

pub struct Forest(Vec<Tree>);

impl Forest {
    /// From LightGBM's text, for columns of numbers of which none is missing.
    pub fn parse(text: &str) -> Result<Self> {
        match text.split("\nTree=").skip(1).map(Tree::parse).collect() {
            Some(trees) if text.contains("\nend of trees") => Ok(Self(trees)),
            _ => refuse!("the trees cannot be read"),
        }
    }

    /// Rows × `outputs`, which the trees serve in turn. It works on one thread.
    pub fn scores(&self, table: ArrayView2<f64>, outputs: usize) -> Result<Array2<f64>> {
        let mut used = self.0.iter().flat_map(|tree| &tree.columns);
        if outputs == 0 || used.any(|&column| column >= table.ncols()) {
            refuse!("the trees were grown on other columns");
        }
        let mut scores = Array2::zeros((outputs, table.nrows()));
        let mut columns = vec![[0.0; ROWS]; table.ncols()];
        let blocks = table.axis_chunks_iter(Axis(0), ROWS);
        for (block, mut sums) in blocks.zip(scores.axis_chunks_iter_mut(Axis(1), ROWS)) {
            for (column, values) in columns.iter_mut().zip(block.columns()) {
                column.iter_mut().zip(values).for_each(|(slot, &value)| *slot = value);
            }
            dispatch!(Level::new(), _ => for (index, tree) in self.0.iter().enumerate() {
                let sums = sums.row_mut(index % outputs).into_slice().expect("rows are contiguous");
                for (sum, child) in sums.iter_mut().zip(tree.descend(&columns)) {
                    *sum += tree.leaves.get(!child as usize).unwrap_or(&tree.leaves[0]);
                }
            });
        }
        Ok(scores.reversed_axes())
    }
}

impl Tree {
    fn parse(text: &str) -> Option<Self> {
        fn field<T: FromStr>(text: &str, name: &str) -> Option<Vec<T>> {
            let values = text.lines().find_map(|line| line.strip_prefix(name))?;
            values.split_whitespace().map(|value| value.parse().ok()).collect()
        }
        Some(Self {
            columns: field(text, "split_feature=")?,
            thresholds: field(text, "threshold=")?,
            left: field(text, "left_child=")?,
            right: field(text, "right_child=")?,
            leaves: field(text, "leaf_value=").filter(|leaves| !leaves.is_empty())?,
        })
    }

    /// The child at which each row ends. In a tree of one leaf, all stay at 0.
    #[inline(always)]
    fn descend(&self, columns: &[[f64; ROWS]]) -> [i32; ROWS] {
        let mut places = [0; ROWS];
        let splits =
            self.columns.iter().zip(&self.thresholds).zip(self.left.iter().zip(&self.right));
        for (split, ((&column, &threshold), (&left, &right))) in (0..).zip(splits) {
            for (place, &value) in places.iter_mut().zip(&columns[column]) {
                let child = if value <= threshold { left } else { right };
                *place = if *place == split { child } else { *place };
            }
        }
        places
    }
}
