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

#[test]
fn every_hyphen_and_dash_finds_the_others() {
    for dash in ['\u{2010}', '\u{2011}', '–', '—', '\u{2212}'] {
        assert_alike("KX-4471", &format!("KX{dash}4471"));
    }
    let world = World::with(&["Router\nthe wifi password"]);
    assert_eq!(world.by_keyword("Wi\u{2011}Fi"), ["Router"]);
}

#[test]
fn invisible_characters_hide_no_word() {
    for unseen in ['\u{ad}', '\u{200b}', '\u{200d}', '\u{2060}', '\u{feff}'] {
        assert_alike("refrigerator", &format!("refrig{unseen}erator"));
    }
    assert_alike("oat milk", "oat\u{200e} \u{200b} milk");
    assert_alike("北京", "北\u{200b}京");
}

#[test]
fn every_apostrophe_finds_the_others() {
    assert_alike("O'Brien", "O’Brien");
    assert_alike("O'Brien", "Oʼ\u{200b}Brien");
}

#[test]
fn an_invisible_character_alone_is_looked_for() {
    let world = World::with(&["Pasted\nrefrig\u{ad}erator", "Typed\nrefrigerator"]);
    assert_eq!(field(&found(&world, "\u{ad}"), "title"), ["Pasted"]);
}

#[test]
fn the_longest_query_is_found() {
    let text = "영수증 ".repeat(1024);
    let world = World::with(&[&format!("Long\n{}", decomposed(&text))]);
    assert_eq!(field(&found(&world, &text), "title"), ["Long"]);
}

#[test]
fn a_language_named_by_a_letter_and_a_sign_is_not_the_letter() {
    let world = World::with(&[
        "Vitamins\nVitamin C, more C, and notes on vitamin F",
        "Templates\nSome long notes about generic code in C++17 and its compilers",
        "Unity\nSome long notes about scripts in C# and their editor",
        "Functional\nSome long notes about pipelines in F#, and records",
    ]);
    for (name, title) in [("C++", "Templates"), ("c#", "Unity"), ("F#", "Functional")] {
        assert_eq!(world.by_keyword(name), [title]);
        assert_eq!(world.by_keyword(&format!("my {name} notes"))[0], title);
        let others = world.by_keyword(&format!("notes -{name}"));
        assert!(
            others.len() == 3 && !others.contains(&title.to_owned()),
            "{others:?}"
        );
    }
    assert_eq!(world.by_keyword("C"), ["Vitamins"]);
}
