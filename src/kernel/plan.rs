//! Cuts the seed sets into tiles that fit memory, and shares the tiles among threads.
//!
//! With many tiles each thread takes whole tiles. With few, or with memory for few, the threads
//! share the rows of each. When the lattice does not fit, tiles get narrower, and after that it is
//! recomputed from checkpoints. None of these choices changes a bit of the answer.

use std::sync::Mutex;

use fearless_simd::Level;
use rayon::prelude::*;

use super::lanes::{HubSum, ROW_BYTES, Real, Vectors};
use super::lattice::{self, Storage};
use super::layers::Layers;
use super::plane::Arena;
use super::seeds::SeedSets;
use super::visits::{Column, Visits};
use crate::error::Result;
use crate::graph::Graph;
use crate::limits::MAX_LENGTH;
use crate::refuse;
use crate::runtime::{Job, memory};

/// With fewer tiles than this for each thread, some would sit idle at the end.
const TILES_PER_WORKER: usize = 6;

#[derive(Clone, Copy)]
pub struct Settings {
    pub max_memory: Option<usize>,
    pub level: Level,
}

#[derive(Clone, Copy)]
struct Layout {
    row_bytes: usize,
    workers: usize,
    checkpoints: bool,
}

pub struct Plan<'a, T> {
    pub(super) graph: &'a Graph,
    pub(super) inverse_degrees: Vec<T>,
    sets: &'a SeedSets,
    lengths: &'a [usize],
    level: Level,
    layout: Layout,
}

impl<'a, T: Real> Plan<'a, T> {
    /// Whether the graph's weights are within the range of `T`. They always suit f64.
    pub fn suits(graph: &Graph) -> bool {
        graph.scale().spread() <= T::MAX_SPREAD
    }

    /// Plans to report at each of the ascending `lengths`, and leaves `reserved` bytes of the
    /// budget for the caller's results.
    pub fn new(
        graph: &'a Graph,
        sets: &'a SeedSets,
        lengths: &'a [usize],
        settings: Settings,
        reserved: usize,
    ) -> Result<Self> {
        assert!(Self::suits(graph) && !lengths.is_empty() && lengths.is_sorted_by(|a, b| a < b));
        if let Some(length) = lengths.iter().find(|length| !(2..=MAX_LENGTH).contains(length)) {
            refuse!("length must be from 2 to {MAX_LENGTH}, not {length}");
        }
        let shared = graph.node_count() * size_of::<T>()
            + sets.iter().map(|set| 4 * set.len()).sum::<usize>();
        let need = |layout: &Layout| {
            let lattices = layout.workers.saturating_mul(worker_bytes(graph, lengths, layout));
            lattices.saturating_add(reserved).saturating_add(shared)
        };
        let layouts = layouts::<T>(graph, sets.len());
        let budget = memory::budget(settings.max_memory, need(&layouts[0]));
        let fitting = layouts.iter().find(|layout| need(layout) <= budget);
        let layout = *fitting.unwrap_or(&layouts[layouts.len() - 1]);
        memory::require_within(need(&layout), budget, settings.max_memory, "this job")?;

        let inverse =
            |&degree: &f64| T::round_from(if degree > 0.0 { degree.recip() } else { 0.0 });
        let inverse_degrees =
            graph.degrees().par_iter().with_min_len(1 << 16).map(inverse).collect();
        Ok(Self { graph, inverse_degrees, sets, lengths, level: settings.level, layout })
    }

    /// The number of sets in each tile but the last.
    pub fn tile_width(&self) -> usize {
        tile_width::<T>(self.graph, self.layout.row_bytes)
    }

    /// Calls `consume(state, visits)` for each tile at each length, where `states` has one item for
    /// each tile. Tiles run in any order. Returns every column's totals at the longest length.
    pub fn run<S: Send>(
        &self,
        job: &Job,
        states: impl Iterator<Item = S> + Send,
        consume: impl Fn(&mut S, &Visits<T>) -> Result<()> + Sync,
    ) -> Result<Vec<Column>> {
        let (graph, width) = (self.graph, self.tile_width());
        let runs =
            self.lengths.chunks(if self.layout.checkpoints { 1 } else { self.lengths.len() });
        let steps: usize = runs.clone().map(|lengths| lengths[lengths.len() - 1]).sum();
        job.expect((steps * self.sets.len().div_ceil(width)) as u64);

        let mut totals = vec![Column::default(); self.sets.len()];
        let tiles = Mutex::new(
            self.sets.chunks(width).zip(totals.chunks_mut(width)).zip(states).enumerate(),
        );
        let next_tile = || tiles.lock().expect("no worker panics with the lock").next();
        (0..self.layout.workers).into_par_iter().with_max_len(1).try_for_each(|_| {
            let lanes = self.layout.row_bytes / size_of::<T>();
            let planes = plane_count(graph, self.lengths, &self.layout);
            let mut arena = Arena::new(planes, graph.node_count() * lanes)?;
            let mut layers = Layers::new(self, arena.planes(graph.node_count(), lanes), job);
            while let Some((index, ((sets, totals), mut state))) = next_tile() {
                layers.begin(sets);
                for lengths in runs.clone() {
                    let storage = Storage::new(lengths, self.layout.checkpoints);
                    lattice::run(
                        &mut layers,
                        lengths,
                        storage,
                        job,
                        |layers, length, plane, returned| {
                            for (column, total) in totals.iter_mut().enumerate() {
                                *total = Column::new::<T>(
                                    graph,
                                    length,
                                    returned[column],
                                    layers.is_lossy(column),
                                );
                            }
                            let visits = Visits {
                                length,
                                first: index * width,
                                columns: totals.to_vec(),
                                values: plane.values,
                                rows: &plane.rows,
                                lanes: layers.tile.lanes,
                                mirrored: graph.is_symmetric(),
                            };
                            consume(&mut state, &visits)
                        },
                    )?;
                }
            }
            Result::Ok(())
        })?;
        Ok(totals)
    }

    /// The narrowest vectors that hold this many columns.
    pub(super) fn vectors(&self, columns: usize) -> Vectors {
        Vectors {
            level: self.level,
            lanes: fitted_row_bytes::<T>(self.graph, columns) / size_of::<T>(),
        }
    }

    pub(super) fn threads_per_worker(&self) -> usize {
        rayon::current_num_threads().div_ceil(self.layout.workers)
    }
}

fn tile_width<T>(graph: &Graph, row_bytes: usize) -> usize {
    row_bytes / size_of::<T>() / if graph.is_symmetric() { 2 } else { 1 }
}

fn fitted_row_bytes<T>(graph: &Graph, columns: usize) -> usize {
    let fits = |&bytes: &usize| tile_width::<T>(graph, bytes) >= columns;
    ROW_BYTES.into_iter().rfind(fits).unwrap_or(ROW_BYTES[0])
}

/// The ways to run, from the fastest to the leanest.
fn layouts<T>(graph: &Graph, set_count: usize) -> Vec<Layout> {
    let widest = fitted_row_bytes::<T>(graph, set_count);
    let tiles = set_count.div_ceil(tile_width::<T>(graph, widest));
    let mut workers = rayon::current_num_threads().min(tiles / TILES_PER_WORKER);
    let mut layouts = Vec::new();
    while workers > 1 {
        layouts.push(Layout { row_bytes: widest, workers, checkpoints: false });
        workers /= 2;
    }
    for checkpoints in [false, true] {
        let widths = ROW_BYTES.into_iter().filter(|&bytes| bytes <= widest);
        layouts.extend(widths.map(|row_bytes| Layout { row_bytes, workers: 1, checkpoints }));
    }
    layouts
}

fn plane_count(graph: &Graph, lengths: &[usize], layout: &Layout) -> usize {
    let lengths = if layout.checkpoints { &lengths[lengths.len() - 1..] } else { lengths };
    let sides = if graph.is_symmetric() { 1 } else { 2 };
    Storage::new(lengths, layout.checkpoints).peak() * sides + 1
}

fn worker_bytes(graph: &Graph, lengths: &[usize], layout: &Layout) -> usize {
    let planes = plane_count(graph, lengths, layout);
    // A plane may list its rows, and a step needs two more such lists and the marks.
    let per_row = planes * (layout.row_bytes + 4) + 10;
    graph.node_count().saturating_mul(per_row) + graph.hub_count() * size_of::<HubSum>()
}
