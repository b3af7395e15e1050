//! A number for each row of the graph and each class, laid out for vectors.

use std::ops::Range;

use fearless_simd::dispatch;
use ndarray::{Array2, ArrayViewMut2, s};
use rayon::prelude::*;

use super::Task;
use crate::error::Result;
use crate::kernel::Real;
use crate::kernel::lanes::{ROW_BYTES, prefetch};
use crate::runtime::{Job, memory};

/// The values in a block, which should stay in the first-level cache through several loops.
const BLOCK: usize = 1 << 12;
/// With fewer blocks than this, waking another thread costs more than it saves.
const BLOCKS_PER_TASK: usize = 8;

pub struct Table<T> {
    storage: Vec<T>,
    /// The part of `storage` in use. It starts on a cache line.
    used: Range<usize>,
    pub classes: usize,
    /// A row is padded to this many values, a whole number of vectors. The padding is finite.
    pub stride: usize,
}

impl<T: Real> Table<T> {
    pub fn new(rows: usize, classes: usize) -> Result<Self> {
        let storage: Vec<T> = memory::zeros(Self::bytes(rows, classes) / size_of::<T>())?;
        let start = storage.as_ptr().addr().wrapping_neg() % ROW_BYTES[0] / size_of::<T>();
        let stride = Self::stride(classes);
        Ok(Self { storage, used: start..start + rows * stride, classes, stride })
    }

    pub fn bytes(rows: usize, classes: usize) -> usize {
        rows.saturating_mul(Self::stride(classes) * size_of::<T>()).saturating_add(ROW_BYTES[0])
    }

    fn stride(classes: usize) -> usize {
        let narrow = ROW_BYTES[2] / size_of::<T>();
        classes.next_multiple_of(if classes <= narrow { narrow } else { 2 * narrow })
    }

    /// The widest vector that divides a row.
    pub fn lanes(&self) -> usize {
        let widths = ROW_BYTES.into_iter().map(|bytes| bytes / size_of::<T>());
        widths.filter(|&lanes| self.stride.is_multiple_of(lanes)).max().expect("rows are padded")
    }

    pub fn values(&self) -> &[T] {
        &self.storage[self.used.clone()]
    }

    pub fn values_mut(&mut self) -> &mut [T] {
        &mut self.storage[self.used.clone()]
    }

    /// With their padding.
    pub fn rows(&self, rows: Range<usize>) -> &[T] {
        &self.values()[rows.start * self.stride..rows.end * self.stride]
    }

    pub fn row(&self, row: usize) -> &[T] {
        &self.values()[row * self.stride..][..self.classes]
    }

    pub fn row_mut(&mut self, row: usize) -> &mut [T] {
        let Self { stride, classes, .. } = *self;
        &mut self.values_mut()[row * stride..][..classes]
    }

    pub fn view_mut(&mut self) -> ArrayViewMut2<'_, T> {
        let (shape, classes) = ((self.used.len() / self.stride, self.stride), self.classes);
        let padded = ArrayViewMut2::from_shape(shape, self.values_mut()).expect("the shape fits");
        padded.slice_move(s![.., ..classes])
    }

    /// A value for each place in a row, with `padding` after the classes.
    pub fn padded(&self, values: impl IntoIterator<Item = f64>, padding: f64) -> Vec<T> {
        let padding = std::iter::repeat(padding);
        values.into_iter().chain(padding).take(self.stride).map(T::round_from).collect()
    }

    /// Does `work(rows, values, stride)` on blocks of rows, and returns the results in order. The
    /// blocks do not depend on the number of threads. An `#[inline(always)]` closure is compiled for
    /// the chosen instructions, and apart for short rows, whose inner loops then vanish.
    pub fn each_block<R: Send>(
        &mut self,
        task: &Task,
        work: impl Fn(Range<usize>, &mut [T], usize) -> R + Sync,
    ) -> Result<Vec<R>> {
        let (stride, rows) = (self.stride, BLOCK.div_ceil(self.stride));
        let blocks = self.values_mut().par_chunks_mut(rows * stride).with_min_len(BLOCKS_PER_TASK);
        let checked = |(index, block): (usize, &mut [T])| {
            task.job.check()?;
            let rows = index * rows..index * rows + block.len() / stride;
            Ok(dispatch!(task.settings.level, _ => match stride {
                4 => work(rows, block, 4),
                8 => work(rows, block, 8),
                16 => work(rows, block, 16),
                _ => work(rows, block, stride),
            }))
        };
        blocks.enumerate().map(checked).collect()
    }

    /// Sets each value to that of `other`, or else to 0.
    pub fn assign(&mut self, other: Option<&Self>) {
        const CHUNK: usize = BLOCK * BLOCKS_PER_TASK;
        self.values_mut().par_chunks_mut(CHUNK).enumerate().for_each(
            |(index, values)| match other {
                Some(other) => {
                    values.copy_from_slice(&other.values()[index * CHUNK..][..values.len()])
                }
                None => values.fill(T::default()),
            },
        );
    }

    /// The table whose row `i` is row `picks[i]`, without padding, in the memory of `spare`.
    pub fn reorder(self, picks: &[u32], spare: Self, job: &Job) -> Result<Array2<T>> {
        const AHEAD: usize = 16;
        let (mut values, classes) = (spare.storage, self.classes);
        values.truncate(picks.len() * classes);
        let tasks = values.par_chunks_mut(BLOCK * classes).zip(picks.par_chunks(BLOCK));
        tasks.try_for_each(|(values, picks)| {
            for (index, row) in values.chunks_exact_mut(classes).enumerate() {
                if let Some(&later) = picks.get(index + AHEAD) {
                    prefetch(self.values(), later as usize * self.stride);
                }
                row.copy_from_slice(self.row(picks[index] as usize));
            }
            job.check()
        })?;
        drop(self);
        values.shrink_to_fit();
        Ok(Array2::from_shape_vec((picks.len(), classes), values).expect("the shape fits"))
    }
}

// Rows are short, so these loops take four values at a time with nothing before or after. In f64
// the narrowest row has two.

/// Sets each value of a padded row to `work(value, other)`.
#[inline(always)]
pub fn update<T: Real>(row: &mut [T], others: &[T], work: impl Fn(T, T) -> T) {
    let others = &others[..row.len()];
    let ((quads, rest), (other_quads, other_rest)) =
        (row.as_chunks_mut::<4>(), others.as_chunks::<4>());
    for (quad, others) in quads.iter_mut().zip(other_quads) {
        *quad = std::array::from_fn(|lane| work(quad[lane], others[lane]));
    }
    if size_of::<T>() == size_of::<f64>() {
        rest.iter_mut().zip(other_rest).for_each(|(value, &other)| *value = work(*value, other));
    }
}

/// Combines `term(value, other)` over a padded row, for a `combine` that `start` leaves unchanged.
#[inline(always)]
pub fn reduce<T: Real>(
    row: &[T],
    others: &[T],
    start: T,
    term: impl Fn(T, T) -> T,
    combine: impl Fn(T, T) -> T,
) -> T {
    let others = &others[..row.len()];
    let ((quads, rest), (other_quads, other_rest)) =
        (row.as_chunks::<4>(), others.as_chunks::<4>());
    let mut partial = [start; 4];
    for (quad, others) in quads.iter().zip(other_quads) {
        partial =
            std::array::from_fn(|lane| combine(partial[lane], term(quad[lane], others[lane])));
    }
    let mut all = combine(combine(partial[0], partial[2]), combine(partial[1], partial[3]));
    if size_of::<T>() == size_of::<f64>() {
        all = rest.iter().zip(other_rest).fold(all, |all, (&a, &b)| combine(all, term(a, b)));
    }
    all
}

#[inline(always)]
pub fn dot<T: Real>(row: &[T], others: &[T]) -> T {
    reduce(row, others, T::default(), |a, b| a * b, |a, b| a + b)
}

/// Subtracts a padded row's largest value from each, so that exponentials cannot overflow.
#[inline(always)]
pub fn lower_to_zero<T: Real>(row: &mut [T]) {
    let largest = reduce(row, row, row[0], |a, _| a, |a, b| if a > b { a } else { b });
    row.iter_mut().for_each(|value| *value -= largest);
}
