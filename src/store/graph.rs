//! Following references in a `Graph`. A reference that leads nowhere gives `None`.

use std::collections::HashMap;

use itertools::Itertools;

use super::proto::{Content, Dictionary, Graph, Map, Scalar, Text, Value};

impl Graph {
    pub fn maps_of_type<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Map> {
        self.objects
            .iter()
            .filter_map(move |object| match &object.content {
                Some(Content::Map(map)) if self.type_names.get(map.type_name as usize)? == name => {
                    Some(map)
                }
                _ => None,
            })
    }

    pub fn entry<'a>(&self, map: &'a Map, key: &str) -> Option<&'a Value> {
        // Real maps have a handful of entries. The cap keeps a damaged one from costing quadratic time.
        let mut entries = map.entries.iter().take(64);
        let entry = entries.find(|entry| {
            self.key_names
                .get(entry.key_name as usize)
                .is_some_and(|name| name == key)
        });
        Some(&entry?.value)
    }

    /// The object that a value points at, or the one inside if that is a register.
    pub fn object(&self, value: &Value) -> Option<&Content> {
        let follow = |value: &Value| match value.scalar {
            Some(Scalar::Object(index)) => self.objects.get(index as usize)?.content.as_ref(),
            _ => None,
        };
        match follow(value)? {
            Content::Register(register) => follow(&register.value),
            content => Some(content),
        }
    }

    /// An entry of the map that a value points at.
    pub fn scalar(&self, value: &Value, key: &str) -> Option<&Scalar> {
        self.entry(self.map(value)?, key)?.scalar.as_ref()
    }

    pub fn string(&self, value: &Value) -> Option<&str> {
        let Scalar::String(string) = self.scalar(value, "self")? else {
            return None;
        };
        Some(string)
    }

    pub fn uuid(&self, value: &Value) -> Option<&[u8]> {
        let Scalar::Integer(index) = self.scalar(value, "UUIDIndex")? else {
            return None;
        };
        self.uuids
            .get(*index as usize)
            .map(Vec::as_slice)
            .filter(|uuid| uuid.len() <= 16)
    }

    pub fn dictionary(&self, value: &Value) -> Option<&Dictionary> {
        let Content::Dictionary(dictionary) = self.object(value)? else {
            return None;
        };
        Some(dictionary)
    }

    /// The members of a list or an ordered set.
    pub fn in_order<'a>(&'a self, content: &'a Content) -> Option<Vec<&'a Value>> {
        let ordering = match content {
            Content::List(list) => {
                return Some(list.items.iter().map(|item| &item.value).collect());
            }
            Content::Sequence(ordering) => ordering,
            Content::OrderedSet(set) => &set.ordering,
            _ => return None,
        };
        let elements = ordering.identities.elements.iter();
        let members: HashMap<&[u8], &Value> = elements
            .filter_map(|element| Some((self.uuid(&element.key)?, &element.value)))
            .collect();
        let slots = ordering
            .array
            .slots
            .iter()
            .sorted_by_key(|slot| slot.position)
            .unique_by(|slot| &slot.uuid);
        Some(
            slots
                .filter_map(|slot| members.get(slot.uuid.as_slice()).copied())
                .collect(),
        )
    }

    pub fn map(&self, value: &Value) -> Option<&Map> {
        let Content::Map(map) = self.object(value)? else {
            return None;
        };
        Some(map)
    }

    pub fn text(&self, value: &Value) -> Option<&Text> {
        let Content::Text(text) = self.object(value)? else {
            return None;
        };
        Some(text)
    }
}
