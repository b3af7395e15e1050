//! What the models in Python need done to every arc, or to every cell of a table.
//!
//! A table is row-major, with a row for each of the graph's *rows*, not of its nodes. Each
//! function has a twin in `dwalks.reference` or LightGBM, and no result depends on the number of threads.

mod extend;
mod few_rows;
mod forest;
mod number;
mod propagate;
mod softmax;
mod sums;
mod triangles;

pub use extend::extend;
pub use few_rows::{FewRows, add_means, means};
pub use forest::Forest;
pub use number::Number;
pub use propagate::{Recurrence, propagate};
pub use softmax::{Sharpening, sharpen, softmax};
pub use sums::add_sums;
pub use triangles::triangles;

/// The cells that one task takes: few enough to stay in a core's cache.
const TASK_CELLS: usize = 1 << 14;

fn task_rows(columns: usize) -> usize {
    TASK_CELLS.div_ceil(columns.max(1))
}

/// Calls `work` on each cell of a row and the value beside it. It goes in pieces of fixed sizes,
/// since a loop that is vectorised for any length is slow on a row of a few cells.
#[inline(always)]
fn each_pair<T: Copy>(cells: &mut [T], values: &[T], work: impl Fn(&mut T, T)) {
    #[inline(always)]
    fn pieces<'a, T: Copy, const SIZE: usize>(
        (cells, values): (&'a mut [T], &'a [T]),
        work: &impl Fn(&mut T, T),
        most: usize,
    ) -> (&'a mut [T], &'a [T]) {
        let ((cells, cells_left), (values, values_left)) =
            (cells.as_chunks_mut::<SIZE>(), values.as_chunks::<SIZE>());
        for (cells, values) in cells.iter_mut().zip(values).take(most) {
            let mut piece = *cells;
            piece.iter_mut().zip(*values).for_each(|(cell, value)| work(cell, value));
            *cells = piece;
            // Or a long row is vectorised across its pieces, by gathers, at a tenth of the speed.
            std::hint::black_box(());
        }
        (cells_left, values_left)
    }
    let len = cells.len();
    let left = pieces::<T, 16>((cells, &values[..len]), &work, usize::MAX);
    let left = pieces::<T, 4>(pieces::<T, 8>(left, &work, 1), &work, 1);
    pieces::<T, 1>(pieces::<T, 2>(left, &work, 1), &work, 1);
}
