//! What MPNet adds to an attention score for the distance between the two tokens.

use super::Manifest;

/// For keys before the query, and as many for those after it.
const BUCKETS: usize = 16;
/// A shorter distance has a bucket to itself. From here on, two buckets cover each doubling.
const NEAR: usize = 8;

pub struct DistanceBias {
    /// For each head, by distance: from `reach` tokens before the query to `reach` after it.
    heads: Vec<Vec<f32>>,
    reach: usize,
}

impl DistanceBias {
    /// `table` has a row for each bucket, and a column for each head.
    pub fn new(table: &[f32], model: &Manifest) -> Self {
        let reach = model.max_tokens;
        let of_head = |head: usize| {
            let before = (0..=reach).rev().map(bucket);
            let after = (1..=reach).map(|distance| BUCKETS + bucket(distance));
            let buckets = before.chain(after);
            buckets.map(|own| table[own * model.heads + head]).collect()
        };
        Self {
            heads: (0..model.heads).map(of_head).collect(),
            reach,
        }
    }

    /// For the query at this position, and each key of a text of this length.
    pub fn row(&self, head: usize, query: usize, length: usize) -> &[f32] {
        &self.heads[head][self.reach - query..][..length]
    }
}

fn bucket(distance: usize) -> usize {
    if distance < NEAR {
        return distance;
    }
    let half_doublings = (distance.pow(2) / NEAR.pow(2)).ilog2() as usize;
    (NEAR + half_doublings).min(BUCKETS - 1)
}

#[cfg(test)]
mod tests {
    #[test]
    fn far_distances_share_buckets() {
        let buckets = [7, 8, 11, 12, 16, 31, 32, 90, 91, 383].map(super::bucket);
        assert_eq!(buckets, [7, 8, 8, 9, 10, 11, 12, 14, 15, 15]);
    }
}
