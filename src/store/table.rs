//! A table's blob to its rows and cells.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::proto::{self, Content, Damage, Graph, Map, Text};
use crate::base::limits::{BODY_BYTES, TABLE_CELLS};
use crate::note::{Cell, Table};

pub fn decode(blob: &[u8], mut cell: impl FnMut(&Text) -> Cell) -> Result<Table, Damage> {
    let graph: Graph = proto::unpack(blob)?;
    let root = graph
        .maps_of_type("com.apple.notes.ICTable")
        .next()
        .ok_or(Damage::Format)?;
    let rows = positions(&graph, root, "crRows").ok_or(Damage::Format)?;
    let columns = positions(&graph, root, "crColumns").ok_or(Damage::Format)?;
    if rows.len().saturating_mul(columns.len()) > TABLE_CELLS {
        return Err(Damage::TooLarge);
    }

    let mut grid = vec![vec![Cell::new(); columns.len()]; rows.len()];
    let by_column = graph
        .entry(root, "cellColumns")
        .and_then(|value| graph.dictionary(value))
        .ok_or(Damage::Format)?;
    // Many cells could point at one long text, so the output has a limit of its own.
    let mut budget = BODY_BYTES;
    for column in &by_column.elements {
        let Some(&x) = graph.uuid(&column.key).and_then(|uuid| columns.get(uuid)) else {
            continue;
        };
        for element in graph
            .dictionary(&column.value)
            .iter()
            .flat_map(|cells| &cells.elements)
        {
            let text = graph.text(&element.value);
            let cost = 16 + text.map_or(0, |text| text.string.len() + text.runs.len());
            budget = budget.checked_sub(cost).ok_or(Damage::TooLarge)?;
            if let Some((&y, text)) = graph
                .uuid(&element.key)
                .and_then(|uuid| rows.get(uuid))
                .zip(text)
            {
                grid[y][x] = cell(text);
            }
        }
    }
    let direction = graph
        .entry(root, "crTableColumnDirection")
        .and_then(|value| graph.string(value));
    Ok(Table {
        rows: grid,
        right_to_left: direction == Some("CRTableColumnDirectionRightToLeft"),
    })
}

/// The place on screen of each row or column, by the identity that its cells are filed under.
fn positions<'a>(graph: &'a Graph, root: &Map, key: &str) -> Option<HashMap<&'a [u8], usize>> {
    let Content::OrderedSet(set) = graph.object(graph.entry(root, key)?)? else {
        return None;
    };
    let identities: HashMap<&[u8], &[u8]> = (set.ordering.identities.elements.iter())
        .filter_map(|element| graph.uuid(&element.key).zip(graph.uuid(&element.value)))
        .collect();
    let live: Option<HashSet<&[u8]>> = set.live.as_ref().map(|live| {
        live.elements
            .iter()
            .filter_map(|element| graph.uuid(&element.key))
            .collect()
    });
    let slots = set
        .ordering
        .array
        .slots
        .iter()
        .map(|slot| slot.uuid.as_slice());
    let in_order = slots
        .filter(|slot| live.as_ref().is_none_or(|live| live.contains(slot)))
        .map(|slot| identities.get(slot).copied().unwrap_or(slot))
        .unique();
    Some(in_order.zip(0..).collect())
}
