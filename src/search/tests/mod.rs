mod languages;
mod lines;
mod newer;
mod ranking;
mod reading;
mod reranker;
mod syntax;
mod time;
mod wordings;
mod words;

use serde_json::{Value, json};

use crate::testing::{World, field, now};

const EVERYDAY: [&str; 6] = [
    "Pricing decision\nThe Solo plan goes to 12 euros a month.",
    "Sourdough\nFold the dough four times and bake it covered.",
    "Knee\nThe physio says wall sits, and no running downhill.",
    "Lisbon\nTake the ferry for grilled fish at sunset.",
    "Boiler\nOpen the blue taps until the pressure rises.",
    "Router\nThe Wi-Fi box is behind the bookshelf.",
];

fn everyday_and(notes: &[&str]) -> World {
    World::with(&[&EVERYDAY, notes].concat()).indexed()
}
