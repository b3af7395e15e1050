//! The two number types, their vectors, and the choice of instructions at run time.
//!
//! No code here fuses a multiply with an add or sums across lanes, so a column has the same bits
//! at every width and on every processor.

use bytemuck::Pod;
use fearless_simd::prelude::*;
use fearless_simd::{Level, SimdFloatElement, dispatch, f32x4, f32x8, f32x16, f64x2, f64x4, f64x8};

use crate::error::Result;
use crate::graph::Arcs;
use crate::refuse;
use crate::runtime::memory::LINE;

/// The bytes in a row of a plane. The widest is one cache line.
///
/// A read costs by the lines that it touches, however few lanes are used. So rows of 36 to 48 bytes,
/// which straddle lines, are slower than a whole line, and a row of 72 to 128 bytes that takes in a
/// last few sets is slower than a narrow tile of their own.
pub const ROW_BYTES: [usize; 3] = [LINE, LINE / 2, LINE / 4];
pub const MAX_LANES: usize = 16;

/// The narrowest row of at least this many bytes, or else the widest.
pub fn narrowest_row(bytes: usize) -> usize {
    ROW_BYTES.into_iter().rfind(|&row| row >= bytes).unwrap_or(ROW_BYTES[0])
}

/// Walks start from this in place of 1, which moves more of the number range below the start.
pub const fn unit<T: Real>() -> f64 {
    power_of_two(T::UNIT_EXPONENT)
}
/// Smaller values become 0: subnormal arithmetic is slow, and a known loss can be bounded.
pub const fn floor<T: Real>() -> f64 {
    power_of_two(T::FLOOR_EXPONENT)
}

pub trait Real: SimdFloatElement + Pod + Send + Sync + PartialOrd + Into<f64> {
    const UNIT_EXPONENT: i64;
    const FLOOR_EXPONENT: i64;
    /// The widest spread of weights for which unit² × spread × length cannot overflow.
    const MAX_SPREAD: f64;
    type Narrow<S: Simd>: SimdFloat<S, Element = Self>;
    type Medium<S: Simd>: SimdFloat<S, Element = Self>;
    type Wide<S: Simd>: SimdFloat<S, Element = Self>;

    fn round_from(value: f64) -> Self;
    fn weights(arcs: &Arcs) -> Option<&[Self]>;
}

impl Real for f32 {
    const UNIT_EXPONENT: i64 = 44;
    const FLOOR_EXPONENT: i64 = -63;
    const MAX_SPREAD: f64 = power_of_two(20);
    type Narrow<S: Simd> = f32x4<S>;
    type Medium<S: Simd> = f32x8<S>;
    type Wide<S: Simd> = f32x16<S>;

    #[inline(always)]
    fn round_from(value: f64) -> Self {
        value as f32
    }

    #[inline(always)]
    fn weights(arcs: &Arcs) -> Option<&[Self]> {
        arcs.single_weights()
    }
}

impl Real for f64 {
    const UNIT_EXPONENT: i64 = 160;
    const FLOOR_EXPONENT: i64 = -1000;
    const MAX_SPREAD: f64 = power_of_two(680);
    type Narrow<S: Simd> = f64x2<S>;
    type Medium<S: Simd> = f64x4<S>;
    type Wide<S: Simd> = f64x8<S>;

    #[inline(always)]
    fn round_from(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn weights(arcs: &Arcs) -> Option<&[Self]> {
        arcs.double_weights()
    }
}

const fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// Work on rows, written once for any vector type. `run` and all that it calls in its loops must be
/// `#[inline(always)]`, or they are compiled without the chosen instructions.
pub trait RowWork<T: Real> {
    type Output;
    fn run<S: Simd, V: SimdFloat<S, Element = T>>(self, simd: S) -> Self::Output;
}

/// An instruction set, and the number of lanes in a row.
#[derive(Clone, Copy)]
pub struct Vectors {
    pub level: Level,
    pub lanes: usize,
}

impl Vectors {
    /// Call it inside each task: a closure that rayon runs has lost the instruction set.
    pub fn execute<T: Real, W: RowWork<T>>(self, work: W) -> W::Output {
        #[inline(always)]
        fn at_width<T: Real, S: Simd, W: RowWork<T>>(simd: S, lanes: usize, work: W) -> W::Output {
            match lanes * size_of::<T>() {
                16 => work.run::<S, T::Narrow<S>>(simd),
                32 => work.run::<S, T::Medium<S>>(simd),
                _ => work.run::<S, T::Wide<S>>(simd),
            }
        }
        dispatch!(self.level, simd => at_width(simd, self.lanes, work))
    }
}

/// The instruction sets that this machine has, best first.
pub fn instruction_sets() -> Vec<(&'static str, Level)> {
    #[allow(unused_variables)]
    let best = Level::new();
    let found = [
        #[cfg(target_arch = "x86_64")]
        best.as_avx512().map(|simd| ("avx512", Level::Avx512(simd))),
        #[cfg(target_arch = "x86_64")]
        best.as_avx2().map(|simd| ("avx2", Level::Avx2(simd))),
        #[cfg(target_arch = "x86_64")]
        best.as_sse4_2().map(|simd| ("sse4.2", Level::Sse4_2(simd))),
        #[cfg(target_arch = "aarch64")]
        best.as_neon().map(|simd| ("neon", Level::Neon(simd))),
        Some(("baseline", Level::baseline())),
    ];
    found.into_iter().flatten().collect()
}

/// The instruction set of this name, or else the best.
pub fn instruction_set(name: Option<&str>) -> Result<Level> {
    match instruction_sets().into_iter().find(|set| name.is_none_or(|name| name == set.0)) {
        Some((_, level)) => Ok(level),
        None => refuse!("this processor has no instruction set {:?}", name.unwrap_or_default()),
    }
}

#[inline(always)]
pub fn load<S: Simd, V: SimdFloat<S>>(simd: S, values: &[V::Element], row: usize) -> V {
    V::from_slice(simd, &values[row * V::LEN..][..V::LEN])
}

#[inline(always)]
pub fn store<S: Simd, V: SimdFloat<S>>(vector: V, values: &mut [V::Element], row: usize) {
    vector.store_slice(&mut values[row * V::LEN..][..V::LEN]);
}

/// A sum of many rows, such as a hub's. In single precision, a million equal terms would be off by a
/// hundredth.
#[derive(Clone, Copy, Default)]
pub struct LongSum(pub [f64; MAX_LANES]);

impl LongSum {
    #[inline(always)]
    pub fn add<T: Real, S: Simd, V: SimdFloat<S, Element = T>>(&mut self, term: V) {
        for lane in 0..V::LEN {
            self.0[lane] += term[lane].into();
        }
    }

    #[inline(always)]
    pub fn round<T: Real, S: Simd, V: SimdFloat<S, Element = T>>(self, simd: S) -> V {
        V::from_fn(simd, |lane| T::round_from(self.0[lane]))
    }
}

/// A new row without the values that fall below the floor. `dropped` keeps the largest of those.
#[inline(always)]
pub fn finish<T: Real, S: Simd, V: SimdFloat<S, Element = T>>(value: V, dropped: &mut V) -> V {
    let kept = value.simd_ge(T::round_from(floor::<T>())).select(value, zeros(value.token()));
    *dropped = dropped.max(value - kept);
    kept
}

#[inline(always)]
pub fn zeros<T: Real, S: Simd, V: SimdFloat<S, Element = T>>(simd: S) -> V {
    V::splat(simd, T::default())
}
