//! A number for each row of the graph and each class.
//!
//! The classes are cut into planes of one vector a row, so that averaging over neighbours reads no
//! more than one plane at a time. All other work takes a strip of rows at a time, for every class.

use fearless_simd::{Level, dispatch};
use ndarray::{Array2, ArrayViewMut2, ArrayViewMut3, Axis, s};
use rayon::prelude::*;

use super::Task;
use crate::error::Result;
use crate::kernel::Real;
use crate::kernel::lanes::narrowest_row;
use crate::kernel::strips::{HEIGHT, Strip, to_rows, to_strips};
use crate::runtime::memory::{Aligned, prefetch};

/// With fewer values than this, waking another thread costs more than it saves.
const TASK_VALUES: usize = 1 << 15;

/// How each run of `HEIGHT` rows in a plane is laid out.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Rows,
    Strips,
}

pub struct Table<T> {
    /// Rows and classes are padded with finite values.
    values: Aligned<T>,
    layout: Layout,
    plane_len: usize,
    pub lanes: usize,
    pub classes: usize,
}

impl<T: Real> Table<T> {
    pub fn new(rows: usize, classes: usize) -> Result<Self> {
        let (values, lanes) = (Self::bytes(rows, classes) / size_of::<T>(), Self::lanes(classes));
        let (values, plane_len) = (Aligned::zeros(values)?, rows.next_multiple_of(HEIGHT) * lanes);
        Ok(Self { values, layout: Layout::Rows, plane_len, lanes, classes })
    }

    pub fn bytes(rows: usize, classes: usize) -> usize {
        let row_bytes = classes.next_multiple_of(Self::lanes(classes)) * size_of::<T>();
        rows.next_multiple_of(HEIGHT).saturating_mul(row_bytes)
    }

    pub fn plane_count(classes: usize) -> usize {
        classes.div_ceil(Self::lanes(classes))
    }

    fn lanes(classes: usize) -> usize {
        narrowest_row(classes * size_of::<T>()) / size_of::<T>()
    }

    /// The planes, which from now on are taken to hold rows.
    pub fn planes(&mut self) -> impl Iterator<Item = &mut [T]> {
        self.layout = Layout::Rows;
        self.values.chunks_exact_mut(self.plane_len)
    }

    /// Strips × classes × rows for each tile of `width` classes, a number that divides a plane or
    /// covers it. From now on the table is taken to hold strips.
    pub fn tiles(&mut self, width: usize) -> impl Iterator<Item = ArrayViewMut3<'_, T>> {
        self.layout = Layout::Strips;
        let Self { plane_len, lanes, classes, .. } = *self;
        let planes = self.values.chunks_exact_mut(plane_len).zip((0..classes).step_by(lanes));
        planes.flat_map(move |(plane, first)| {
            let shape = (plane_len / lanes / HEIGHT, lanes, HEIGHT);
            let plane = ArrayViewMut3::from_shape(shape, plane).expect("the shape fits");
            let used = plane.slice_move(s![.., ..lanes.min(classes - first), ..]);
            used.into_axis_chunks_iter_mut(Axis(1), width)
        })
    }

    /// Makes it a table of zeros in strips.
    pub fn clear(&mut self) {
        self.layout = Layout::Strips;
        self.values.par_chunks_mut(8 * TASK_VALUES).for_each(bytemuck::fill_zeroes);
    }

    /// A row's value for each class.
    #[inline(always)]
    pub fn row(&self, row: usize) -> impl Iterator<Item = T> {
        (0..self.classes).map(move |class| self.values[self.place(row, class)])
    }

    pub fn set(&mut self, row: usize, class: usize, value: T) {
        let place = self.place(row, class);
        self.values[place] = value;
    }

    #[inline(always)]
    pub fn prefetch(&self, row: usize) {
        for class in (0..self.classes).step_by(self.lanes) {
            prefetch(&self.values, self.place(row, class));
        }
    }

    #[inline(always)]
    fn place(&self, row: usize, class: usize) -> usize {
        debug_assert!(self.layout == Layout::Rows);
        let (plane, lane) = (class >> self.lanes.trailing_zeros(), class & (self.lanes - 1));
        plane * self.plane_len + row * self.lanes + lane
    }

    /// Calls `work(result, first row, own strips, other's strips)` for each run of rows, and leaves
    /// the own strips in this `layout`. Returns the results in order; how many rows share one does
    /// not depend on the threads. `work` should be `#[inline(always)]`, to get the best vectors.
    pub fn rewrite<R: Default + Send>(
        &mut self,
        task: &Task,
        other: Option<&Self>,
        layout: Layout,
        work: impl Fn(&mut R, usize, &mut [Strip<T>], &[Strip<T>]) + Sync,
    ) -> Result<Vec<R>> {
        let Self { plane_len, lanes, classes, .. } = *self;
        let (level, before) = (task.settings.level, std::mem::replace(&mut self.layout, layout));
        let (width, run_len) = (classes.next_multiple_of(lanes), HEIGHT * lanes);
        let runs_per_task = (TASK_VALUES / HEIGHT / width).max(4);
        let planes = ArrayViewMut2::from_shape((width / lanes, plane_len), &mut self.values[..]);
        let tasks = planes.expect("the shape fits");
        let tasks = tasks.into_axis_chunks_iter_mut(Axis(1), runs_per_task * run_len);
        let scratch = || vec![[T::default(); HEIGHT]; 2 * width];
        let rewrite = |scratch: &mut Vec<Strip<T>>,
                       (index, mut part): (usize, ArrayViewMut2<T>)| {
            let ((own, others), mut result) = (scratch.split_at_mut(width), R::default());
            let rows = part.outer_iter_mut().map(|plane| plane.into_slice());
            let mut planes: Vec<_> = rows.map(|plane| plane.expect("planes are whole")).collect();
            for start in (0..planes[0].len()).step_by(run_len) {
                let first = index * runs_per_task * HEIGHT + start / lanes;
                read(level, before, planes.iter().map(|plane| &plane[start..][..run_len]), own);
                if let Some(Self { values, layout, .. }) = other {
                    let planes = values.chunks_exact(plane_len);
                    read(
                        level,
                        *layout,
                        planes.map(|all| &all[first * lanes..][..run_len]),
                        others,
                    );
                }
                dispatch!(level, _ => work(&mut result, first, &mut own[..classes], others));
                for (plane, strips) in planes.iter_mut().zip(own.chunks_exact(lanes)) {
                    let run = &mut plane[start..][..run_len];
                    match layout {
                        Layout::Rows => to_rows(level, strips, run),
                        Layout::Strips => run.copy_from_slice(strips.as_flattened()),
                    }
                }
            }
            task.job.check().map(|()| result)
        };
        tasks.into_par_iter().enumerate().map_init(scratch, rewrite).collect()
    }

    /// The table's memory, for `rows` × classes other values.
    pub fn recycle(self, rows: usize) -> Array2<T> {
        self.values.recycle(rows, self.classes)
    }
}

/// Turns one run of rows from each plane into strips.
fn read<'a, T: Real>(
    level: Level,
    layout: Layout,
    runs: impl Iterator<Item = &'a [T]>,
    mut strips: &mut [Strip<T>],
) {
    for run in runs {
        let strips = strips.split_off_mut(..run.len() / HEIGHT).expect("each lane has a strip");
        match layout {
            Layout::Rows => to_strips(level, run, strips),
            Layout::Strips => strips.as_flattened_mut().copy_from_slice(run),
        }
    }
}

/// The strip that starts at row `first`, of values that are padded to whole strips.
#[inline(always)]
pub fn strip_at<V>(values: &[V], first: usize) -> &Strip<V> {
    values[first..].first_chunk().expect("the values are padded")
}
