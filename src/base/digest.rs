//! Short content hashes.

use std::hash::{Hash, Hasher};

/// 64 bits of BLAKE3. Among a million values, the odds of any collision are 1 in 37 million.
pub fn of_bytes(bytes: &[u8]) -> u64 {
    first_word(blake3::hash(bytes))
}

/// A digest for noticing change. It may differ between builds, which costs only a second look.
pub fn of(value: &impl Hash) -> u64 {
    let mut bytes = Collected(Vec::with_capacity(256));
    value.hash(&mut bytes);
    bytes.finish()
}

fn first_word(hash: blake3::Hash) -> u64 {
    u64::from_le_bytes(hash.as_bytes().as_chunks().0[0])
}

struct Collected(Vec<u8>);

impl Hasher for Collected {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        of_bytes(&self.0)
    }
}
