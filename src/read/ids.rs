//! Text ids, numbered in the order first seen, and kept in one block of memory.

use std::sync::OnceLock;

use super::fault::show;
use super::index::Index;
use crate::error::Result;
use crate::limits::MAX_NODES;
use crate::refuse;
use crate::runtime::Job;

pub use super::index::ABSENT;

/// Byte strings, end to end.
#[derive(Clone, Debug, PartialEq)]
pub struct Texts {
    bytes: Vec<u8>,
    /// Text `i` is `bytes[offsets[i]..offsets[i + 1]]`.
    offsets: Vec<u64>,
}

impl Default for Texts {
    fn default() -> Self {
        Self { bytes: Vec::new(), offsets: vec![0] }
    }
}

impl Texts {
    /// Checks arrays of unknown quality, down to each text being UTF-8.
    pub fn from_parts(bytes: Vec<u8>, offsets: Vec<u64>) -> Result<Self> {
        let is_sound = offsets.first() == Some(&0)
            && offsets.last() == Some(&(bytes.len() as u64))
            && offsets.is_sorted()
            && str::from_utf8(&bytes)
                .is_ok_and(|text| offsets.iter().all(|&at| text.is_char_boundary(at as usize)));
        if !is_sound {
            refuse!("the ids are corrupt: they must be UTF-8 text, with offsets that span it");
        }
        Ok(Self { bytes, offsets })
    }

    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, position: usize) -> &[u8] {
        &self.bytes[self.offsets[position] as usize..self.offsets[position + 1] as usize]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        (0..self.len()).map(|position| self.get(position))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn offsets(&self) -> &[u64] {
        &self.offsets
    }

    #[inline]
    pub fn push(&mut self, text: &[u8]) {
        self.bytes.extend_from_slice(text);
        self.offsets.push(self.bytes.len() as u64);
    }
}

impl<T: AsRef<[u8]>> FromIterator<T> for Texts {
    fn from_iter<I: IntoIterator<Item = T>>(texts: I) -> Self {
        let mut all = Self::default();
        texts.into_iter().for_each(|text| all.push(text.as_ref()));
        all
    }
}

/// A graph's ids. The table that finds them is made on first use, since many runs never ask.
pub struct TextIds {
    texts: Texts,
    index: OnceLock<Index>,
}

impl TextIds {
    /// The texts must differ from each other.
    pub fn new(texts: Texts) -> Self {
        Self { texts, index: OnceLock::new() }
    }

    /// Refuses a text that occurs twice.
    pub fn distinct(texts: &Texts, job: &Job) -> Result<Self> {
        let (mut interner, mut ids) = (Interner::default(), texts.iter());
        while ids.len() > 0 {
            job.check()?;
            let (mut expected, mut repeated) = (interner.texts.len() as u32, None);
            interner.add(ids.by_ref().take(1 << 16), |position| {
                repeated = repeated.or((position != expected).then_some(position));
                expected += 1;
            })?;
            if let Some(position) = repeated {
                refuse!("the node {} is named twice", show(interner.texts.get(position as usize)));
            }
        }
        Ok(Self { texts: interner.texts, index: interner.index.into() })
    }

    pub fn texts(&self) -> &Texts {
        &self.texts
    }

    /// The position of each id, or [`ABSENT`].
    pub fn find<'a>(&self, ids: impl Iterator<Item = &'a [u8]>) -> Result<Vec<u32>> {
        let index = match self.index.get() {
            Some(index) => index,
            None => {
                let index = Index::of(&self.texts, 0)?;
                self.index.get_or_init(|| index)
            }
        };
        let mut positions = Vec::new();
        index.find(&self.texts, &ids.collect::<Vec<_>>(), &mut positions);
        Ok(positions)
    }
}

/// Ids that are still being collected.
#[derive(Default)]
pub struct Interner {
    texts: Texts,
    index: Index,
}

impl Interner {
    /// Appends the position of each id, or [`ABSENT`]. Many threads can do this at once.
    pub fn find(&self, ids: &[&[u8]], positions: &mut Vec<u32>) {
        self.index.find(&self.texts, ids, positions);
    }

    /// The first of `ids` that is known.
    pub fn first_known<'a>(&self, ids: &[&'a [u8]]) -> Option<&'a [u8]> {
        let mut positions = Vec::new();
        self.find(ids, &mut positions);
        positions.iter().position(|&position| position != ABSENT).map(|at| ids[at])
    }

    /// Reports the position of each id, after adding it if it is new.
    pub fn add<'a>(
        &mut self,
        ids: impl Iterator<Item = &'a [u8]>,
        added: impl FnMut(u32),
    ) -> Result<()> {
        self.index.add(&mut self.texts, ids, added)?;
        if self.texts.len() > MAX_NODES {
            refuse!("there are more than {MAX_NODES} ids, which is the limit");
        }
        Ok(())
    }

    pub fn texts(&self) -> &Texts {
        &self.texts
    }

    pub fn finish(self) -> Texts {
        self.texts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_of_every_length_keep_their_first_position() {
        let mut ids: Vec<String> = (0..40).map(|len| "0".repeat(len)).collect();
        ids.extend((1..5000).map(|number| format!("{number:0width$}", width = number % 23)));
        let bytes = || ids.iter().map(String::as_bytes);
        let (mut interner, mut positions) = (Interner::default(), Vec::new());
        interner.add(bytes().chain(bytes()), |position| positions.push(position)).unwrap();
        let once: Vec<u32> = (0..ids.len() as u32).collect();
        assert_eq!(positions, once.repeat(2));

        let ids = TextIds::new(interner.finish());
        assert_eq!(ids.find(bytes()).unwrap(), once);
        let strangers = ["x", "0\0", "a stranger with a long name"];
        assert_eq!(ids.find(strangers.iter().map(|id| id.as_bytes())).unwrap(), [ABSENT; 3]);
    }

    #[test]
    fn corrupt_arrays_are_refused() {
        for offsets in [vec![], vec![1, 3], vec![0, 2], vec![0, 9, 3], vec![0, 2, 3]] {
            assert!(Texts::from_parts("aé".into(), offsets).is_err());
        }
        assert_eq!(Texts::from_parts("aé".into(), vec![0, 1, 3]).unwrap().get(1), "é".as_bytes());
    }
}
