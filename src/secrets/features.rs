//! What the detector knows of a value. After a change here, `make fit-secrets` fits the weights anew.

use std::sync::LazyLock;

use regex::{Regex, RegexSet};

use super::cues::Cue;
use super::pieces::{Piece, SHORT_LINE};
use crate::math::network::Feature;
use crate::text::words;

const SHORTEST: usize = 3;
const SHORTEST_WORD: usize = 4;
/// A cue counts from this far away, in pieces.
const REACH: usize = 12;
/// A line break, the end of a sentence or another number between a cue and a value is as far as so many pieces.
const OBSTACLE: usize = 2;

const SHAPES: [(&str, &str); 25] = [
    ("three_digits", r"^[0-9]{3}$"),
    ("four_digits", r"^[0-9]{4}$"),
    ("five_or_six_digits", r"^[0-9]{5,6}$"),
    ("only_digits", r"^[0-9 -]+$"),
    ("leading_zero", r"^0"),
    ("round", r"^[0-9]+(00|50)$"),
    ("year", r"^(19[5-9]|20[0-3])[0-9]$"),
    ("keypad_sign", r"^[#*]?[0-9]{3,8}[#*]$|^\*[0-9]{3,8}$"),
    ("after_hash", r"^#[0-9]{4}$"),
    ("clock_time", r"^([01][0-9]|2[0-3])(00|15|30|45)$"),
    ("keypad_letter", r"^[A-Z]?[0-9]{4,6}[A-Z]?$"),
    ("card", r"^[0-9]{4}([ -]?[0-9]{4}){3}$"),
    (
        "joined_words",
        r"^[A-Za-z]{3,}[0-9]*([_.-][A-Za-z]{3,})*[_.-]([A-Za-z]{3,}|[0-9]{1,4})$",
    ),
    ("pairs", r"^[0-9]{1,2}([ -][0-9]{1,2}){2,3}$"),
    (
        "amount",
        r"^[$£€₹¥]|[0-9][$£€%]$|^[0-9]+[.,:/x×][0-9]|^[0-9]+(-[0-9]+)?[a-z]{1,4}$|^[0-9]{4}-[01][0-9]-",
    ),
    (
        "phone",
        r"^\+[0-9]|^0[0-9 ]{9,13}$|^([0-9]{3}[ .-])?[0-9]{3}[ .-][0-9]{4}$",
    ),
    ("word_and_digits", r"[a-z]{4}.*[0-9]|[0-9].*[a-z]{4}"),
    (
        "word_then_digits",
        r"^[A-Za-z][a-z][A-Za-z_.-]{3,}[!#$%&*@]?[0-9]{1,4}[!#$%&*@]*$",
    ),
    ("camel_case", r"[a-z][A-Z]"),
    ("capitals_and_digits", r"^[A-Z0-9_/ -]*[A-Z][A-Z0-9_/ -]*$"),
    ("password_sign", r"[A-Za-z0-9][!#$%&*@^+~]"),
    ("hyphenated", r"^[A-Za-z0-9]{3,}(-[A-Za-z0-9]{2,}){2,}$"),
    ("name_of_a_thing", r"[_/()]|\.[a-z]{2,4}$|[25]G(Hz)?$"),
    ("only_letters", r"^[^0-9 !#$%&*@^+~_./-]+$"),
    ("phrase", r"[a-z] [a-z]"),
];

/// For each cue: its closeness before the value, that after it, and whether it is in a heading.
const CUES: [(Cue, [&str; 3]); 9] = [
    (
        Cue::Password,
        ["password_before", "password_after", "password_above"],
    ),
    (Cue::Login, ["login_before", "login_after", "login_above"]),
    (Cue::Pin, ["pin_before", "pin_after", "pin_above"]),
    (Cue::Code, ["code_before", "code_after", "code_above"]),
    (Cue::Lock, ["lock_before", "lock_after", "lock_above"]),
    (Cue::Key, ["key_before", "key_after", "key_above"]),
    (
        Cue::Identity,
        ["identity_before", "identity_after", "identity_above"],
    ),
    (
        Cue::Account,
        ["account_before", "account_after", "account_above"],
    ),
    (
        Cue::Harmless,
        ["harmless_before", "harmless_after", "harmless_above"],
    ),
];

/// `None` for a piece that cannot be a secret.
pub fn of(pieces: &[Piece], at: usize) -> Option<Vec<Feature>> {
    if !is_candidate(pieces, at) {
        return None;
    }
    let mut features = of_shape(&pieces[at]);
    features.extend(of_place(pieces, at));
    features.extend(of_cues(pieces, at));
    let known = features
        .into_iter()
        .map(|(name, value)| (name, Some(value)));
    Some(known.collect())
}

/// `Lease_2024.pdf` has the shape of a password.
fn is_file_name(piece: &Piece) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        let extensions = "pdf|docx?|xls[xm]?|pp[ts]x?|od[tsp]|pages|numbers|key|rtfd?|txt|csv|html?|webarchive|epub|emlx?|ics|vcf|jpe?g|png|heic|mov|mp[34]|m4a|zip";
        Regex::new(&format!(r"(?i).\.({extensions})$")).unwrap()
    });
    NAME.is_match(piece.text)
}

fn is_candidate(pieces: &[Piece], at: usize) -> bool {
    let own = &pieces[at];
    if own.text.len() < SHORTEST || is_address(own) || own.text.starts_with(words::is_unspaced) {
        return false;
    }
    let follows_label = pieces[..at]
        .iter()
        .rev()
        .take(2)
        .any(|piece| piece.cues.has(Cue::Password) && !is_file_name(piece));
    if is_file_name(own) && !follows_label {
        return false;
    }
    let is_about_passwords =
        |piece: &Piece| piece.cues.has(Cue::Password) || piece.cues.has(Cue::Login);
    let is_where_a_password_goes = || {
        let ends_line = pieces.get(at + 1).is_none_or(|next| next.line > own.line);
        let has_heading = own.cues_above.has(Cue::Password) || own.cues_above.has(Cue::Login);
        let mut before = pieces[..at].iter().rev().take(4);
        before.any(|piece| is_about_passwords(piece) || is_address(piece))
            || (ends_line && has_heading)
    };
    own.has_digit()
        || own
            .text
            .trim_end_matches('!')
            .contains(['!', '#', '$', '%', '&', '*', '@'])
        || own.text.matches(['-', ' ']).count() >= 2
        || (own.text.len() >= SHORTEST_WORD && is_where_a_password_goes() && !own.is_stop_word())
}

/// Of a web page or a mailbox.
fn is_address(piece: &Piece) -> bool {
    let has_domain = |(_, domain): (&str, &str)| {
        let ending = domain.rsplit_once('.').map(|(_, ending)| ending);
        ending.is_some_and(|ending| ending.len() > 1 && ending.chars().all(char::is_alphabetic))
    };
    piece.text.contains("://") || piece.text.split_once('@').is_some_and(has_domain)
}

fn of_shape(piece: &Piece) -> Vec<(&'static str, f32)> {
    static PATTERNS: LazyLock<RegexSet> =
        LazyLock::new(|| RegexSet::new(SHAPES.map(|(_, pattern)| pattern)).unwrap());
    let count = |test: fn(char) -> bool| piece.text.chars().filter(|own| test(*own)).count() as f32;
    let matches = PATTERNS.matches(piece.text);
    let mut features = vec![
        ("digits", count(char::is_numeric).ln_1p()),
        ("letters", count(char::is_alphabetic).ln_1p()),
        ("is_long", f32::from(piece.text.len() >= 8)),
        ("is_very_long", f32::from(piece.text.len() >= 20)),
        ("is_a_cue", f32::from(!piece.cues.is_empty())),
    ];
    let shapes = SHAPES.iter().enumerate();
    features.extend(shapes.map(|(at, (name, _))| (*name, f32::from(matches.matched(at)))));
    features
}

fn of_place(pieces: &[Piece], at: usize) -> Vec<(&'static str, f32)> {
    const SCRAP: usize = 12;
    const LINKS: [&str; 12] = [
        "is", "now", "to", "was", "its", "it's", "still", "ist", "lautet", "est", "es", "é",
    ];
    let own = &pieces[at];
    let (before, after) = (pieces[..at].last(), pieces.get(at + 1));
    let follows = |test: &dyn Fn(&Piece) -> bool| before.is_some_and(test);
    let is_link = |piece: &Piece| {
        LINKS
            .iter()
            .any(|link| piece.text.eq_ignore_ascii_case(link))
    };
    let is_alike = |other: &Piece| other.text.len() == own.text.len() && other.has_digit();
    // "250 grams", "1180 Larch Avenue"
    let leads_words = after.is_some_and(|next| next.gap == " " && !next.has_digit());
    let flags = [
        ("is_first", at == 0),
        ("is_last", after.is_none()),
        ("is_alone", own.pieces_in_line == 1),
        (
            "starts_line",
            before.is_none_or(|piece| piece.line < own.line),
        ),
        ("ends_line", after.is_none_or(|piece| piece.line > own.line)),
        ("in_scrap", pieces.len() <= SCRAP),
        ("leads_words", leads_words),
        (
            "leads_noun",
            leads_words && after.is_some_and(|next| !next.is_stop_word()),
        ),
        ("follows_link", follows(&is_link)),
        (
            "follows_stop_word",
            follows(&|piece| piece.is_stop_word() && !is_link(piece)),
        ),
        ("follows_label", own.gap.contains([':', '=', '：'])),
        ("follows_bar", own.gap.contains(['/', '|', '\t'])),
        ("follows_address", follows(&is_address)),
        ("follows_digits", follows(&|piece| piece.has_digit())),
        (
            "follows_lone_piece",
            follows(&|piece| piece.pieces_in_line == 1),
        ),
        ("precedes_digits", after.is_some_and(Piece::has_digit)),
        (
            "is_among_its_like",
            follows(&is_alike) || after.is_some_and(is_alike),
        ),
    ];
    let mut features = flags.map(|(name, flag)| (name, f32::from(flag))).to_vec();
    features.push(("pieces", (pieces.len().min(100) as f32).ln()));
    features.push(("pieces_in_line", (own.pieces_in_line.min(40) as f32).ln()));
    features
}

fn of_cues(pieces: &[Piece], at: usize) -> Vec<(&'static str, f32)> {
    let own = &pieces[at];
    let before = within_reach(own, pieces[..at].iter().rev(), |_, nearer| nearer.gap);
    let after = within_reach(own, pieces[at + 1..].iter(), |further, _| further.gap);
    let mut features = Vec::new();
    for (cue, [name_before, name_after, name_above]) in CUES {
        let closeness = |side: &[(&Piece, usize)]| {
            let nearest = side.iter().find(|(piece, _)| piece.cues.has(cue));
            nearest.map_or(0.0, |(_, distance)| (*distance as f32).sqrt().recip())
        };
        features.push((name_before, closeness(&before)));
        features.push((name_after, closeness(&after)));
        features.push((name_above, f32::from(own.cues_above.has(cue))));
    }
    features
}

/// The pieces on one side, each with its distance. In a pile of jottings the next line is about
/// something else, so only a short line has a say in another.
fn within_reach<'a>(
    own: &'a Piece,
    side: impl Iterator<Item = &'a Piece<'a>>,
    gap_between: fn(&'a Piece, &'a Piece) -> &'a str,
) -> Vec<(&'a Piece<'a>, usize)> {
    let (mut reached, mut nearer, mut distance) = (Vec::new(), own, 0);
    for piece in side {
        let has_short_line = own.pieces_in_line.min(piece.pieces_in_line) <= SHORT_LINE;
        let is_next_to_lone_value = distance == 0 && own.pieces_in_line == 1;
        let ends_clause =
            gap_between(piece, nearer).contains(['\n', '.', ';']) && !is_next_to_lone_value;
        let passes_number = distance > 0 && nearer.has_digit();
        distance += 1 + OBSTACLE * (usize::from(ends_clause) + usize::from(passes_number));
        if distance > REACH || (piece.line != own.line && !has_short_line) {
            break;
        }
        reached.push((piece, distance));
        nearer = piece;
    }
    reached
}
