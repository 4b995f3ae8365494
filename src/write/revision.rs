//! New content for a note that the caller has read. No format says all that a note holds, so what
//! comes back unchanged is not taken from the text: its old blocks are put back.
//!
//! The note as it was read and the new text are both parsed, and compared block by block.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::compare::{partners, words};
use super::{Draft, Format, content, tagged};
use crate::base::digest;
use crate::base::error::Result;
use crate::note::{Block, Body, Role, Span, Style};

impl Draft {
    /// The remarks are about the changed blocks alone.
    pub(super) fn revising(old: &Body, source: &str, format: Format) -> Result<Self> {
        let as_read = AsRead::new(old, format)?;
        let known_links: FxHashSet<&String> = old.spans().filter_map(Span::link).collect();
        let source = content::cleaned(source)?;
        let new = format.parse(&source)?;

        let mut blocks = Vec::new();
        let has = |style| old.paragraphs().any(|line| line.style == style);
        let has_only_dashes = has(Style::Dash) && !has(Style::Bullet);
        let has_tags = old.spans().any(|span| span.role == Role::Tag);
        let mut has_changed = false;
        let mut remarks = Vec::new();
        for step in as_read.steps(&new) {
            match step {
                Step::Old { block, as_new } => blocks.push(renumbered(&old.blocks[block], as_new)),
                Step::New(block) => {
                    let mut block = block.clone();
                    remarks.extend(super::draft::unlink_odd_addresses(
                        std::slice::from_mut(&mut block),
                        &known_links,
                    ));
                    content::follow_list_kind(&mut block, blocks.last(), has_only_dashes);
                    if has_tags {
                        tagged::make_tags_native(&mut block);
                    }
                    has_changed = true;
                    blocks.push(block);
                }
            }
        }
        if has_changed {
            remarks.extend(super::draft::left_out(&source, format));
        }
        Ok(Self { blocks, remarks })
    }
}

enum Step<'a> {
    Old {
        block: usize,
        as_new: Option<&'a Block>,
    },
    New(&'a Block),
}

/// The old note, rendered and parsed again.
struct AsRead<'a> {
    old: &'a [Block],
    pieces: Vec<Block>,
    /// The old block of each piece. An empty line that only separates two blocks has none.
    owners: Vec<Option<usize>>,
    /// How many pieces each old block has. One with line breaks has several.
    sizes: Vec<usize>,
}

impl<'a> AsRead<'a> {
    fn new(old: &'a Body, format: Format) -> Result<Self> {
        let parsed = |body: &Body| format.parse(&format.render(body));
        let pieces = parsed(old)?;
        let (mut expected, mut sizes) = (Vec::new(), Vec::new());
        for (number, block) in old.blocks.iter().enumerate() {
            let mut own = parsed(&Body::of(vec![block.clone()]))?
                .iter()
                .map(words)
                .collect_vec();
            if own.is_empty() {
                own.push(words(block));
            }
            sizes.push(own.len());
            expected.extend(own.into_iter().map(|words| (number, digest::of(&words))));
        }
        let found = pieces
            .iter()
            .map(|piece| digest::of(&words(piece)))
            .collect_vec();
        let partners = partners(&expected.iter().map(|(_, key)| *key).collect_vec(), &found);
        let owners = partners
            .into_iter()
            .map(|at| Some(expected[at?].0))
            .collect();
        Ok(Self {
            old: &old.blocks,
            pieces,
            owners,
            sizes,
        })
    }

    fn steps<'n>(&self, new: &'n [Block]) -> Vec<Step<'n>> {
        let old_keys = self.pieces.iter().map(key).collect_vec();
        let partners = partners(&old_keys, &new.iter().map(key).collect_vec());
        let owner_at = |at: usize| self.owners[(*partners.get(at)?)?];
        // A block that has only moved is known by its one piece.
        let single = |(key, owner): (&u64, &Option<usize>)| {
            Some((*key, owner.filter(|owner| self.sizes[*owner] == 1)?))
        };
        let movable: FxHashMap<u64, usize> = old_keys
            .iter()
            .zip(&self.owners)
            .filter_map(single)
            .collect();
        let shown: FxHashSet<usize> = self.owners.iter().flatten().copied().collect();
        // Empty lines that the format drops go with the block above them.
        let unshown_from = |first: usize| {
            let is_unshown =
                |block: &usize| !shown.contains(block) && words(&self.old[*block]).is_empty();
            let blocks = (first..self.old.len()).take_while(is_unshown).collect_vec();
            blocks.into_iter().map(|block| Step::Old {
                block,
                as_new: None,
            })
        };

        let mut steps = unshown_from(0)
            .filter(|_| owner_at(0).is_some())
            .collect_vec();
        let mut at = 0;
        while let Some(block) = new.get(at) {
            let is_whole = |owner: &usize| {
                (at..at + self.sizes[*owner]).all(|at| owner_at(at) == Some(*owner))
            };
            let as_new = Some(block);
            if let Some(owner) = owner_at(at).filter(is_whole) {
                steps.push(Step::Old {
                    block: owner,
                    as_new,
                });
                steps.extend(unshown_from(owner + 1));
                at += self.sizes[owner];
                continue;
            }
            let is_empty = words(block).is_empty();
            let is_separator = is_empty && partners[at].is_some() && owner_at(at).is_none();
            match movable.get(&key(block)).filter(|_| !is_empty) {
                Some(&block) => steps.push(Step::Old { block, as_new }),
                None if is_separator => {}
                None => steps.push(Step::New(block)),
            }
            at += 1;
        }
        steps
    }
}

/// An item is the same item when one is added above it.
fn key(block: &Block) -> u64 {
    match block {
        Block::Paragraph(paragraph) if matches!(paragraph.style, Style::Numbered(_)) => {
            digest::of(&(
                "numbered",
                paragraph.indent,
                paragraph.quote,
                &paragraph.spans,
            ))
        }
        _ => digest::of(block),
    }
}

fn renumbered(old: &Block, as_new: Option<&Block>) -> Block {
    let mut block = old.clone();
    if let (Block::Paragraph(own), Some(Block::Paragraph(new))) = (&mut block, as_new)
        && let (Style::Numbered(_), Style::Numbered(_)) = (own.style, new.style)
    {
        own.style = new.style;
    }
    block
}
