use itertools::Itertools;

use crate::discover::space::Space;
use crate::index::NoteNumber;
use crate::math::simd;

#[test]
fn neighbours_in_blocks_equal_those_of_a_full_scan() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut values = (0..2300 * 16).map(|_| random.f32() - 0.5).collect_vec();
    values.chunks_exact_mut(16).for_each(simd::normalise);
    let space = Space {
        notes: (0..2300).map(NoteNumber::new).collect(),
        values,
        dimensions: 16,
    };
    let found = space.neighbours(3, |_, other| other.at % 2 == 0);
    for own in [0, 255, 256, 2048, 2299] {
        let others = (0..2300).step_by(2).filter(|at| *at != own);
        let wanted = others.k_largest_by(3, |a, b| {
            space
                .similarity(own, *a)
                .total_cmp(&space.similarity(own, *b))
        });
        assert_eq!(
            found[own].iter().map(|other| other.at).collect_vec(),
            wanted.collect_vec()
        );
    }
}
