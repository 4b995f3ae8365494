use super::*;

fn masked(secrets: &[&str], text: &str) -> String {
    let covered = Values::from_iter(secrets).covered_in_excerpt(text);
    assert_eq!(covered.len(), text.len());
    assert_eq!(
        crate::text::words::count(&covered),
        crate::text::words::count(text)
    );
    with_masks(&covered).into_owned()
}

#[test]
fn a_secret_is_masked_however_a_result_writes_it() {
    for (secret, text, wanted) in [
        ("5190#", "gate 5190# now", "gate [secret] now"),
        ("#5190*", r"gate \#5190\*\]", r"gate [secret]\]"),
        ("pebbleTram62", "to: pebbletram62.", "to: [secret]."),
        ("12 34 56", "sort 12-34-56, ok", "sort [secret], ok"),
        ("größe7!", "pw größe7!", "pw [secret]"),
        ("5190", "151900 and 5190a stay", "151900 and 5190a stay"),
    ] {
        assert_eq!(masked(&[secret], text), wanted);
    }
}

#[test]
fn what_a_cut_leaves_of_a_secret_is_masked() {
    let secrets = ["pebbleTram62", "4929 1111 2222 3333"];
    for (text, wanted) in [
        ("wifi pebbleTr", "wifi [secret]"),
        ("…Tram62 and more", "…[secret] and more"),
        ("card 4929 1111…", "card [secret]…"),
        ("2222", "[secret]"),
        ("a pebble beach", "a pebble beach"),
    ] {
        assert_eq!(masked(&secrets, text), wanted);
    }
}

#[test]
fn an_id_that_has_a_pin_in_it_stays_whole() {
    let link = "(notes://showNote?identifier=0A1B2C3D-5190-4000-8000-0A1B2C3D4E5F)";
    assert_eq!(
        masked(&["5190"], &format!("[5190]{link}")),
        format!("[[secret]]{link}")
    );
}

#[test]
fn keys_and_checked_numbers_need_no_cue_and_no_vector() {
    let token = format!("ghp_{}", "a1B2c3".repeat(6));
    for secret in ["4111 1111 1111 1111", "GB82 WEST 1234 5698 7654 32", &token] {
        let text = format!("things\nsee {secret} tomorrow");
        let found = suspects(&text, 0..text.len());
        let is_it = |suspect: &Suspect| suspect.value == secret && suspect.is_secret(None, "");
        assert!(found.iter().any(is_it), "{secret}: {found:?}");
    }
}

#[test]
fn any_text_is_searched_and_covered_without_a_panic() {
    const PARTS: [&str; 16] = [
        "pin", " ", "\n", "4471", "#", "密码", "é", "…", ":", "/", "pw", "x9Y", "\u{200b}",
        "@a.bc", "\\", "-",
    ];
    let mut dice = fastrand::Rng::with_seed(22);
    for _ in 0..500 {
        let text: String = (0..dice.usize(..30))
            .map(|_| PARTS[dice.usize(..PARTS.len())])
            .collect();
        let values: Values = candidates(&text).map(|(span, _)| &text[span]).collect();
        assert_eq!(
            values.covered_in_excerpt(&text).len(),
            text.len(),
            "{text:?}"
        );
    }
}

#[test]
fn a_line_of_tags_holds_no_secret() {
    let text = "Dal\n#weeknight #vegetarian\nwifi password\n#pebbleTram62";
    let found = suspects(text, 0..text.len());
    assert!(found.iter().any(|own| own.value.contains("pebbleTram62")));
    assert!(
        found.iter().all(|own| own.at > text.find("wifi").unwrap()),
        "{found:?}"
    );
}

#[test]
fn a_file_name_is_no_secret_unless_it_is_given_as_one() {
    let is_suspect = |text: &str| !super::suspects(text, 0..text.len()).is_empty();
    assert!(!is_suspect("Lease_2024.pdf\nscanPage13.JPG"));
    assert!(is_suspect("password: Lease_2024.pdf"));
}
