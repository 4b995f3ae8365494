//! Cuts text into passages at its own joints. It needs no model: tokens are estimated.

use std::hash::BuildHasher;
use std::ops::Range;

use crate::text::sentences;
use crate::text::words::is_unspaced;

/// Raise it when the same stored note would give other text, passages, lines or chunks.
pub const VERSION: u32 = 6;

/// A passage ends at the best joint between these sizes, in tokens.
const SHORTEST: u32 = 64;
const LONGEST: u32 = 128;
/// It may grow to this to reach the end of a sentence.
const STRETCHED: u32 = 192;
/// A heading starts a new passage, unless the one before would be smaller than this.
const SECTION: u32 = 16;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Word,
    Sentence,
    Line,
    Paragraph,
    Heading,
}

/// A place where a passage may start.
struct Joint {
    at: u32,
    tokens_before: u32,
    strength: Strength,
}

/// Ranges that cover the whole text. `headings` are the offsets at which headings start, in order.
pub fn cut(text: &str, headings: &[usize]) -> Vec<Range<usize>> {
    let (joints, total) = joints(text, headings);
    let mut passages = Vec::new();
    let mut start = 0;
    let mut spent = 0;
    let mut ahead = joints.as_slice();
    while let Some(chosen) = choose(text, ahead, spent, total) {
        let joint = &ahead[chosen];
        passages.push(start..joint.at as usize);
        start = joint.at as usize;
        spent = joint.tokens_before;
        ahead = &ahead[chosen + 1..];
    }
    passages.push(start..text.len());
    passages
}

/// The joint that ends the next passage, or `None` if the rest is one passage.
fn choose(text: &str, joints: &[Joint], spent: u32, total: u32) -> Option<usize> {
    let between = |least: u32, most: u32| {
        let reachable = joints
            .iter()
            .enumerate()
            .take_while(move |(_, joint)| joint.tokens_before - spent <= most);
        let leaves_enough = move |joint: &Joint| {
            joint.strength == Strength::Heading || total - joint.tokens_before >= SECTION
        };
        reachable
            .filter(move |(_, joint)| joint.tokens_before - spent >= least && leaves_enough(joint))
    };
    if let Some((index, _)) =
        between(SECTION, LONGEST).find(|(_, joint)| joint.strength == Strength::Heading)
    {
        return Some(index);
    }
    if total - spent <= LONGEST + SECTION {
        return None;
    }
    // Among equals the text decides, not the distance from the start. After an edit the cuts then
    // fall back into their old places, and the chunks further on need no new vectors.
    let lot = |joint: &Joint| {
        let rest = &text.as_bytes()[joint.at as usize..];
        rustc_hash::FxBuildHasher.hash_one(&rest[..rest.len().min(24)])
    };
    let strongest = between(SHORTEST, LONGEST)
        .map(|(_, joint)| joint.strength)
        .max()
        .unwrap_or(Strength::Word);
    let best = || {
        between(SHORTEST, LONGEST)
            .filter(|(_, joint)| joint.strength == strongest)
            .max_by_key(|(_, joint)| lot(joint))
    };
    let stretched =
        || between(LONGEST, STRETCHED).find(|(_, joint)| joint.strength > Strength::Word);
    let chosen = match strongest {
        Strength::Word if stretched().is_none() && total - spent <= STRETCHED => return None,
        Strength::Word => stretched().or_else(best),
        _ => best(),
    };
    chosen.map(|(index, _)| index)
}

/// The joints of a text, and its tokens in all.
fn joints(text: &str, headings: &[usize]) -> (Vec<Joint>, u32) {
    /// Even text without spaces gets a joint this often, in letters.
    const UNBROKEN: u32 = 32;
    /// A token has room for nine English letters, three digits or other letters, or one sign.
    const ROOM: u32 = 9;
    let mut joints = Vec::new();
    let mut tokens = 0;
    // What is left of the current token.
    let mut room = 0;
    // Letters since the last joint.
    let mut unbroken = 0;
    // The joint that the next letter will start.
    let mut pending = None;
    let mut sentence_ends = sentences::ends(text).peekable();
    for (at, letter) in text.char_indices() {
        if sentence_ends.next_if(|end| *end <= at).is_some() {
            pending = pending.max(Some(Strength::Sentence));
        }
        if letter.is_whitespace() {
            let strength = match (letter, pending) {
                ('\n', Some(Strength::Line)) => Strength::Paragraph,
                ('\n', _) => Strength::Line,
                _ => Strength::Word,
            };
            pending = pending.max(Some(strength));
            room = 0;
            continue;
        }
        let forced = (unbroken >= UNBROKEN).then_some(Strength::Word);
        if let Some(strength) = pending.take().or(forced) {
            let strength = match strength {
                Strength::Line | Strength::Paragraph if headings.binary_search(&at).is_ok() => {
                    Strength::Heading
                }
                other => other,
            };
            joints.push(Joint {
                at: at as u32,
                tokens_before: tokens,
                strength,
            });
            unbroken = 0;
        }
        unbroken += 1;
        let cost = match letter {
            _ if is_unspaced(letter) || !letter.is_alphanumeric() => ROOM,
            _ if letter.is_ascii_alphabetic() => 1,
            _ => 3,
        };
        if cost > room {
            tokens += 1;
            room = ROOM;
        }
        room -= cost;
    }
    (joints, tokens)
}
