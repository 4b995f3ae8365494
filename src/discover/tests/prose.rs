use itertools::Itertools;

use crate::discover::prose;

#[test]
fn evidence_is_whole_sentences_in_plain_text() {
    let text = "Title\n> It stops every long query that a deploy of your\nRails app makes, as [this post](a.md) and [[That one]] say. Next.";
    assert_eq!(
        prose::sentences(text).map(prose::quote).collect_vec(),
        [
            "Title",
            "It stops every long query that a deploy of your Rails app makes, as this post and That one say.",
            "Next."
        ]
    );
}
