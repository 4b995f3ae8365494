//! Text that looks the same is found, however it is encoded.

use unicode_normalization::UnicodeNormalization;

use super::*;

fn found(world: &World, query: &str) -> Value {
    world.call("find-notes", json!({ "query": query }))["results"].take()
}

/// Either spelling finds both, in `find-notes` and in search.
fn assert_alike(one: &str, other: &str) {
    let world = World::with(&[
        &format!("One\nsee {one} here"),
        &format!("Other\nsee {other} here"),
        "Third\nnothing",
    ]);
    for query in [one, other] {
        let results = found(&world, query);
        let matched = results.as_array().unwrap().iter();
        let matched = matched.map(|result| result["matched"][0].as_str().unwrap());
        assert_eq!(
            matched.sorted().collect_vec(),
            [one, other].into_iter().sorted().collect_vec()
        );
        // Quotes rule out a hit by way of a corrected typo.
        for query in [query.to_owned(), format!("\"{query}\"")] {
            let titles = world.by_keyword(&query).into_iter().sorted().collect_vec();
            assert_eq!(titles, ["One", "Other"], "{query:?}");
        }
    }
}

fn decomposed(text: &str) -> String {
    text.nfd().collect()
}

#[test]
fn composed_and_decomposed_letters_find_each_other() {
    for word in ["영수증", "がっこう", "パンダ", "résumé"] {
        assert_alike(word, &decomposed(word));
    }
    assert_alike("영수증", &format!("영{}", decomposed("수증")));
}

#[test]
fn the_start_of_a_decomposed_letter_is_not_a_letter() {
    let world = World::with(&[&decomposed("Words\n영숙 かぎ")]);
    for (query, count) in [("영수", 0), ("かき", 0), ("영숙", 1), ("か", 1)] {
        assert_eq!(field(&found(&world, query), "id").len(), count, "{query}");
    }
}
