//! A list that is read in order, and takes little memory however long it grows.
//!
//! Each full batch is sorted and compressed, and reading merges the batches. Rows of one listing
//! are much alike, so they shrink to about a tenth.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io::{BufRead, Write};

use lz4_flex::frame::{BlockSize, FrameDecoder, FrameEncoder, FrameInfo};
use serde::Serialize;
use serde::de::DeserializeOwned;

const BATCH: usize = 4096;
/// No JSON holds this byte. Whole rows are packed and parsed much faster than a stream of tokens.
const ROW_END: u8 = 0;

/// A row of a [`Sorted`] list.
pub trait Ranked: Clone + From<Self::Packed> {
    /// A form that comes back whole from its JSON.
    type Packed: From<Self> + Serialize + DeserializeOwned;

    /// The least comes first.
    fn rank(&self) -> impl Ord + use<Self>;
}

#[derive(Clone, Debug)]
pub struct Sorted<T> {
    packed: Vec<Vec<u8>>,
    latest: Vec<T>,
}

impl<T: Ranked> Sorted<T> {
    pub fn push(&mut self, row: T) {
        self.latest.push(row);
        if self.latest.len() == BATCH {
            self.latest.sort_by_cached_key(T::rank);
            self.packed
                .push(pack(self.latest.drain(..).map(T::Packed::from)));
        }
    }

    pub fn len(&self) -> usize {
        self.packed.len() * BATCH + self.latest.len()
    }

    /// Rows of equal rank come in the order that they were pushed.
    pub fn iter(&self) -> impl Iterator<Item = T> {
        let mut batches: Vec<Box<dyn Iterator<Item = T>>> = Vec::new();
        for packed in &self.packed {
            batches.push(Box::new(unpack::<T::Packed>(packed).map(T::from)));
        }
        let mut latest: Vec<_> = self.latest.iter().collect();
        latest.sort_by_cached_key(|row| row.rank());
        batches.push(Box::new(latest.into_iter().cloned()));
        merge(batches, T::rank)
    }
}

impl<T> Default for Sorted<T> {
    fn default() -> Self {
        Self {
            packed: Vec::new(),
            latest: Vec::new(),
        }
    }
}

/// Lists that are each in order, as one. Among equals, the earlier list goes first.
pub fn merge<T, K: Ord>(
    mut lists: Vec<impl Iterator<Item = T>>,
    rank: impl Fn(&T) -> K,
) -> impl Iterator<Item = T> {
    let mut heads: Vec<_> = lists.iter_mut().map(Iterator::next).collect();
    let mut ranks = BinaryHeap::new();
    for (index, head) in heads.iter().enumerate() {
        ranks.extend(head.as_ref().map(|row| Reverse((rank(row), index))));
    }
    std::iter::from_fn(move || {
        let Reverse((_, index)) = ranks.pop()?;
        let next = lists[index].next();
        ranks.extend(next.as_ref().map(|row| Reverse((rank(row), index))));
        std::mem::replace(&mut heads[index], next)
    })
}

fn pack(rows: impl Iterator<Item = impl Serialize>) -> Vec<u8> {
    // Every batch is being unpacked at once, and each holds a block.
    let small_blocks = FrameInfo::new().block_size(BlockSize::Max64KB);
    let mut packer = FrameEncoder::with_frame_info(small_blocks, Vec::new());
    let mut text = Vec::new();
    for row in rows {
        text.clear();
        serde_json::to_writer(&mut text, &row).expect("our types serialise");
        text.push(ROW_END);
        packer.write_all(&text).expect("memory takes every write");
    }
    packer.finish().expect("memory takes every write")
}

fn unpack<T: DeserializeOwned>(packed: &[u8]) -> impl Iterator<Item = T> {
    FrameDecoder::new(packed).split(ROW_END).map(|text| {
        let text = text.expect("what was packed can be unpacked");
        serde_json::from_slice(&text).expect("a row comes back from its own JSON")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Ranked for (usize, String) {
        type Packed = Self;
        fn rank(&self) -> impl Ord + use<> {
            self.0
        }
    }

    #[test]
    fn any_number_of_rows_come_back_as_a_stable_sort_gives_them() {
        for count in [0, 1, BATCH - 1, BATCH, BATCH + 1, 3 * BATCH + 7] {
            let mut rows: Vec<_> = (0..count)
                .map(|number| (number * 7919 % 101, format!("row \"{number}\"\n\0")))
                .collect();
            let mut sorted = Sorted::default();
            for row in &rows {
                sorted.push(row.clone());
            }
            rows.sort_by_key(|row| row.0);
            assert_eq!(sorted.len(), count);
            assert!(sorted.iter().eq(rows));
        }
    }
}
