//! Many short texts in one block of memory.

use crate::error::Result;
use crate::refuse;
use crate::runtime::memory;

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

    pub fn into_parts(self) -> (Vec<u8>, Vec<u64>) {
        (self.bytes, self.offsets)
    }

    #[inline]
    pub fn push(&mut self, text: &[u8]) {
        self.bytes.extend_from_slice(text);
        self.offsets.push(self.bytes.len() as u64);
    }

    /// Refuses a position that has no text.
    pub fn check<'a>(&self, positions: impl IntoIterator<Item = &'a i64>) -> Result<()> {
        match positions.into_iter().find(|&&position| position as usize >= self.len()) {
            Some(position) => refuse!("there is no text number {position}"),
            None => Ok(()),
        }
    }

    /// The texts at these positions.
    pub fn pick(&self, positions: &[i64]) -> Result<Self> {
        self.check(positions)?;
        // Finding the texts before any is copied lets their cache misses overlap.
        let mut picked = Self::default();
        for group in positions.chunks(64) {
            let group = Vec::from_iter(group.iter().map(|&position| self.get(position as usize)));
            group.iter().for_each(|text| memory::prefetch(text, 0));
            group.iter().for_each(|text| picked.push(text));
        }
        Ok(picked)
    }
}

impl<T: AsRef<[u8]>> FromIterator<T> for Texts {
    fn from_iter<I: IntoIterator<Item = T>>(texts: I) -> Self {
        let mut all = Self::default();
        texts.into_iter().for_each(|text| all.push(text.as_ref()));
        all
    }
}
