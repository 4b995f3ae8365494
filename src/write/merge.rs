//! Takes a change out of a note that has been typed in since, by a three-way merge of its lines.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use similar::DiffTag;

use super::compare::{self, is_blank, look, words};
use crate::base::digest;
use crate::note::{Block, Table};

/// The user has changed, or moved, a line that the undo would change too.
#[derive(Debug, PartialEq)]
pub struct Conflict;

/// A paragraph, or one row of a table.
#[derive(Clone)]
struct Line {
    block: Block,
    /// The number of its table, so that two tables do not become one.
    table: Option<usize>,
    words: u64,
    look: u64,
}

/// Some lines of the common version, and those that stand in their place in another.
struct Hunk {
    old: Range<usize>,
    new: Range<usize>,
}

/// `current`, with the change from `before` to `after` reversed. If `after` is only what was sent,
/// and not what Notes was seen to make, a line that differs from it in styling alone is still ours.
pub fn reversed(
    before: &[Block],
    after: &[Block],
    current: &[Block],
    is_exact: bool,
) -> Result<Vec<Block>, Conflict> {
    let (before, after, current) = (lines(before), lines(after), lines(current));
    let undone = hunks(&after, &before, |line| line.look);
    let typed = hunks(&after, &current, |line| line.words);
    let mut places = vec![None; after.len()];
    let partners = compare::partners(
        &keys(&after, |line| line.words),
        &keys(&current, |line| line.words),
    );
    for (at, partner) in partners.iter().enumerate() {
        partner
            .iter()
            .for_each(|partner| places[*partner] = Some(at));
    }
    let typed_lines = typed.iter().flat_map(|hunk| &current[hunk.new.clone()]);
    let typed_words: FxHashSet<u64> = typed_lines.map(|line| line.words).collect();

    // What goes before each line of `after`, and after the last.
    let mut inserted: Vec<Vec<Line>> = vec![Vec::new(); after.len() + 1];
    for hunk in &undone {
        let restored = &before[hunk.new.clone()];
        let overlaps =
            |other: &&Hunk| other.old.start < hunk.old.end && hunk.old.start < other.old.end;
        let is_there = |other: &&Hunk| overlaps(other) || other.old.start == hunk.old.start;
        let there = typed
            .iter()
            .filter(is_there)
            .flat_map(|other| &current[other.new.clone()]);
        let there: FxHashSet<u64> = there.map(|line| line.words).collect();
        let missing = restored
            .iter()
            .filter(|line| !there.contains(&line.words))
            .cloned()
            .collect_vec();
        let is_retyped = !hunk.old.is_empty()
            && typed
                .iter()
                .filter(overlaps)
                .any(|other| !other.old.is_empty() && !other.new.is_empty());
        let is_meddled_with = |at: usize| match places[at].map(|place| &current[place]) {
            Some(now) => {
                is_exact
                    && now.look != after[at].look
                    && restored.iter().all(|own| own.look != now.look)
            }
            None => {
                !is_blank(&after[at].block)
                    && typed_words.contains(&after[at].words)
                    && !there.contains(&after[at].words)
            }
        };
        if (is_retyped && !missing.is_empty()) || hunk.old.clone().any(is_meddled_with) {
            return Err(Conflict);
        }
        places[hunk.old.clone()].fill(None);
        inserted[hunk.old.start] = missing;
    }
    for hunk in typed {
        inserted[hunk.old.start].extend_from_slice(&current[hunk.new]);
    }
    let kept = places
        .into_iter()
        .map(|place| place.map(|at| current[at].clone()));
    let merged = inserted.into_iter().zip(kept.chain([None]));
    Ok(blocks(
        merged.flat_map(|(new, kept)| new.into_iter().chain(kept)),
    ))
}

/// All of `earlier`, with the lines of `current` that neither it nor `ours` has. Also says whether
/// any of those stands in the place of an earlier line.
pub fn with_new_lines(earlier: &[Block], ours: &[Block], current: &[Block]) -> (Vec<Block>, bool) {
    let (earlier, current) = (lines(earlier), lines(current));
    let known: FxHashSet<u64> = earlier
        .iter()
        .chain(&lines(ours))
        .map(|line| line.words)
        .collect();
    let (mut merged, mut replaces) = (Vec::new(), false);
    for step in compare::steps(
        &keys(&earlier, |line| line.words),
        &keys(&current, |line| line.words),
    ) {
        let old = &earlier[step.old_range()];
        let is_new = |line: &&Line| !known.contains(&line.words) && !is_blank(&line.block);
        let mut new = current[step.new_range()].iter().filter(is_new).peekable();
        replaces |= !old.is_empty() && new.peek().is_some();
        // A new title stays the title.
        let is_renamed = merged.is_empty() && current.first().is_some_and(|line| is_new(&line));
        merged.extend(is_renamed.then(|| new.next()).flatten());
        merged.extend(old.iter().chain(new));
    }
    (blocks(merged.into_iter().cloned()), replaces)
}

fn keys(lines: &[Line], key: fn(&Line) -> u64) -> Vec<u64> {
    lines.iter().map(key).collect()
}

fn hunks(old: &[Line], new: &[Line], key: fn(&Line) -> u64) -> Vec<Hunk> {
    let mut hunks: Vec<Hunk> = Vec::new();
    let (mut old_at, mut new_at) = (0, 0);
    for step in compare::steps(&keys(old, key), &keys(new, key)) {
        let old = old_at..old_at + step.old_range().len();
        let new = new_at..new_at + step.new_range().len();
        (old_at, new_at) = (old.end, new.end);
        match hunks.last_mut() {
            _ if step.tag() == DiffTag::Equal => {}
            Some(last) if last.old.end == old.start => {
                (last.old.end, last.new.end) = (old.end, new.end)
            }
            _ => hunks.push(Hunk { old, new }),
        }
    }
    hunks
}

fn lines(blocks: &[Block]) -> Vec<Line> {
    let line = |block: Block, table| Line {
        words: digest::of(&words(&block)),
        look: look(&block),
        block,
        table,
    };
    let mut lines = Vec::new();
    let mut tables_in_a_row = 0;
    for block in blocks {
        let Block::Table(table) = block else {
            lines.push(line(block.clone(), None));
            tables_in_a_row = 0;
            continue;
        };
        let alone = |row: &Vec<_>| Table {
            rows: vec![row.clone()],
            right_to_left: table.right_to_left,
        };
        lines.extend(
            table
                .rows
                .iter()
                .map(|row| line(Block::Table(alone(row)), Some(tables_in_a_row))),
        );
        tables_in_a_row += 1;
    }
    lines
}

fn blocks(lines: impl Iterator<Item = Line>) -> Vec<Block> {
    let (mut blocks, mut table_above) = (Vec::new(), None);
    for Line { block, table, .. } in lines {
        match (blocks.last_mut(), block) {
            (Some(Block::Table(above)), Block::Table(row)) if table == table_above => {
                above.rows.extend(row.rows)
            }
            (_, block) => blocks.push(block),
        }
        table_above = table;
    }
    blocks
}
