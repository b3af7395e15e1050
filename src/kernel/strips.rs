//! Rows turned on their side. A plane keeps a row's columns together, which suits a step of a walk.
//! Work that compares a row's columns wants one column of many rows in a vector: a *strip*.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::lanes::{MAX_LANES, Real};

/// The rows in a strip.
pub const HEIGHT: usize = 64;
pub type Strip<T> = [T; HEIGHT];

/// A loop of a known length, which the compiler turns into whole vectors.
#[inline(always)]
pub fn each_row(mut work: impl FnMut(usize)) {
    for row in 0..HEIGHT {
        work(row);
    }
}

/// The sum of `term(row)` over a strip, in an order that is the same at every width of vector.
#[inline(always)]
pub fn sum_rows<T: Real>(term: impl Fn(usize) -> T) -> T {
    #[inline(always)]
    fn halve<T: Real, const HALF: usize>(sums: &mut [T]) {
        let (low, high) = sums[..2 * HALF].split_at_mut(HALF);
        low.iter_mut().zip(high).for_each(|(low, high)| *low += *high);
    }
    let mut sums = [T::default(); HEIGHT];
    each_row(|row| sums[row] = term(row));
    halve::<T, { HEIGHT / 2 }>(&mut sums);
    halve::<T, { HEIGHT / 4 }>(&mut sums);
    halve::<T, { HEIGHT / 8 }>(&mut sums);
    halve::<T, { HEIGHT / 16 }>(&mut sums);
    (sums[0] + sums[2]) + (sums[1] + sums[3])
}

/// Turns up to `HEIGHT` rows into a strip for each of their lanes. Missing rows are zeros.
pub fn to_strips<T: Real>(level: Level, rows: &[T], strips: &mut [Strip<T>]) {
    let strips = strips.as_flattened_mut();
    if rows.len() == strips.len() {
        return turn::<T, true>(level, rows, strips);
    }
    let mut padded = [T::default(); HEIGHT * MAX_LANES];
    padded[..rows.len()].copy_from_slice(rows);
    turn::<T, true>(level, &padded[..strips.len()], strips);
}

pub fn to_rows<T: Real>(level: Level, strips: &[Strip<T>], rows: &mut [T]) {
    turn::<T, false>(level, strips.as_flattened(), rows);
}

fn turn<T: Real, const TO_STRIPS: bool>(level: Level, from: &[T], to: &mut [T]) {
    // Each width gets its own copy, in which the bounds are known.
    dispatch!(level, simd => match size_of_val(from) / HEIGHT {
        16 => transpose::<T, _, TO_STRIPS>(simd, from, to, 16 / size_of::<T>()),
        32 => transpose::<T, _, TO_STRIPS>(simd, from, to, 32 / size_of::<T>()),
        _ => transpose::<T, _, TO_STRIPS>(simd, from, to, 64 / size_of::<T>()),
    });
}

/// Goes by squares as wide as a narrow vector, each transposed by perfect shuffles.
#[inline(always)]
fn transpose<T: Real, S: Simd, const TO_STRIPS: bool>(
    simd: S,
    from: &[T],
    to: &mut [T],
    lanes: usize,
) {
    let (height, width) = if TO_STRIPS { (HEIGHT, lanes) } else { (lanes, HEIGHT) };
    let (from, to, side) =
        (&from[..height * width], &mut to[..height * width], T::Narrow::<S>::LEN);
    for top in (0..height / side).map(|square| square * side) {
        for left in (0..width / side).map(|square| square * side) {
            let mut square = [T::Narrow::<S>::splat(simd, T::default()); 4];
            for (row, vector) in square[..side].iter_mut().enumerate() {
                *vector = T::Narrow::from_slice(simd, &from[(top + row) * width + left..][..side]);
            }
            for _ in 0..side.ilog2() {
                let before = square;
                for row in 0..side / 2 {
                    (square[2 * row], square[2 * row + 1]) =
                        before[row].interleave(before[row + side / 2]);
                }
            }
            for (column, vector) in square[..side].iter().enumerate() {
                vector.store_slice(&mut to[(left + column) * height + top..][..side]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::instruction_sets;
    use crate::kernel::lanes::ROW_BYTES;

    fn turns_and_turns_back<T: Real>(level: Level, lanes: usize) {
        let rows: Vec<T> = (1..=50 * lanes).map(|value| T::round_from(value as f64)).collect();
        let mut strips = vec![[T::default(); HEIGHT]; lanes];
        to_strips(level, &rows, &mut strips);
        let mut back = vec![T::default(); HEIGHT * lanes];
        to_rows(level, &strips, &mut back);
        for (place, &value) in back.iter().enumerate() {
            assert!(value == rows.get(place).copied().unwrap_or_default());
            assert!(value == strips[place % lanes][place / lanes]);
        }
    }

    #[test]
    fn every_width_turns_and_turns_back() {
        for (_, level) in instruction_sets() {
            for bytes in ROW_BYTES {
                turns_and_turns_back::<f32>(level, bytes / 4);
                turns_and_turns_back::<f64>(level, bytes / 8);
            }
        }
    }
}
