//! How text is cut, and how little of it a change embeds again.

use super::*;

#[test]
fn passages_cover_any_text_and_stay_short() {
    let pieces = [
        "word ",
        "Sentence. ",
        "\n",
        "\n\n",
        "長い文章",
        "。",
        "aGVsbG8gd29ybGQ",
        "-",
        "🎉",
        " ",
        "12345",
    ];
    let mut random = fastrand::Rng::with_seed(4);
    for round in 0..300 {
        let kinds = &pieces[round % pieces.len()..];
        let text: String = (0..random.usize(..900))
            .map(|_| kinds[random.usize(..kinds.len().min(1 + round / 30))])
            .collect();
        let passages = chunker::cut(&text, &[]);
        assert_eq!(
            passages
                .iter()
                .map(|span| &text[span.clone()])
                .collect::<String>(),
            text
        );
        assert!(
            passages.iter().all(|span| text[span.clone()]
                .chars()
                .filter(|letter| !letter.is_whitespace())
                .count()
                < 2000),
            "{text}"
        );
    }
}

fn log_lines() -> String {
    let line = |number: usize| {
        let (thing, place) = (WORDS[number % 12], WORDS[number % 7]);
        format!("Entry {number} says that the {thing} is near the {place}.")
    };
    (0..120).map(line).join("\n")
}

/// One embedded note of many chunks, called Log.
fn long_log() -> World {
    let world = World::with(&[&format!("Log\n{}", log_lines())]);
    assert!(world.index()["embedded"].as_u64() > Some(12));
    world
}

#[test]
fn an_unchanged_or_moved_note_is_not_embedded_again() {
    let world = long_log();
    assert_eq!(world.index()["embedded"], 0);
    move_to(&world, "Log", "Elsewhere");
    assert_eq!(world.index()["embedded"], 0);
}

#[test]
fn only_what_changed_is_embedded() {
    let world = long_log();
    let edited = format!(
        "Log\nA new first line pushes all the others down.\n{}",
        log_lines()
    );
    world.store.rewrite("Log", &edited).unwrap();
    // The new line by itself, and up to three chunks.
    let embedded = world.index()["embedded"].as_u64().unwrap();
    assert!((2..=4).contains(&embedded), "{embedded}");
}
