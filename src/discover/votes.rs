//! Votes on the feed, and the logistic ranker that they train. They are the user's data: a log in the
//! data folder, with a line of JSON for each vote and no text of any note.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::base::files;

const FORMAT: u32 = 1;
const TRAINING_ROUNDS: usize = 50;

/// Each from 0 to 1.
#[derive(Clone, Copy, Default, Serialize, Deserialize, bytemuck::Pod, bytemuck::Zeroable)]
#[serde(default)]
#[repr(C)]
pub struct Features {
    pub bridge: f32,
    pub entity: f32,
    pub pair: f32,
    pub replacement: f32,
    pub filing: f32,
    pub lists: f32,
    pub strength: f32,
    pub folders: f32,
    pub years: f32,
}

impl Features {
    fn values(&self) -> [f32; 9] {
        bytemuck::cast(*self)
    }
}

const BEFORE_ANY_VOTE: Features = Features {
    bridge: -1.2,
    entity: -1.1,
    pair: -1.0,
    replacement: -0.2,
    filing: -0.6,
    lists: -0.5,
    strength: 1.5,
    folders: 0.3,
    years: 0.2,
};

#[derive(Serialize, Deserialize)]
struct Vote {
    format: u32,
    item: String,
    /// 1 is up and -1 is down. 0 takes a vote back.
    vote: i8,
    features: Features,
}

/// The last vote on each item.
pub struct Votes(Vec<Vote>);

fn path(data_dir: &Path) -> PathBuf {
    data_dir.join("votes.jsonl")
}

impl Votes {
    /// A line that a crash cut short is passed over.
    pub fn read(data_dir: &Path) -> Result<Self> {
        let path = path(data_dir);
        let log = match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.map_err(Error::io(&path))?,
        };
        let newest_first = log
            .rsplit(|byte| *byte == b'\n')
            .filter_map(|line| serde_json::from_slice::<Vote>(line).ok())
            .filter(|vote| vote.format == FORMAT);
        let last_on_each = newest_first.unique_by(|vote| vote.item.clone());
        Ok(Self(last_on_each.filter(|vote| vote.vote != 0).collect()))
    }

    pub fn cast(data_dir: &Path, item: &str, vote: i8, features: Features) -> Result<()> {
        files::private_folder(data_dir)?;
        let path = path(data_dir);
        let vote = Vote {
            format: FORMAT,
            item: item.into(),
            vote,
            features,
        };
        append(&path, &vote).map_err(Error::io(&path))
    }

    pub fn on(&self, item: &str) -> i8 {
        self.0
            .iter()
            .find(|vote| vote.item == item)
            .map_or(0, |vote| vote.vote)
    }

    /// Logistic regression, held to the starting weights so that a few votes move it only a little.
    pub fn ranker(&self) -> Ranker {
        let prior = BEFORE_ANY_VOTE.values();
        let mut ranker = Ranker { weights: prior };
        let rate = 1.0 / (1.0 + self.0.len() as f32);
        for _ in 0..TRAINING_ROUNDS {
            let mut gradient: [f32; 9] = std::array::from_fn(|at| prior[at] - ranker.weights[at]);
            for vote in &self.0 {
                let residual = f32::from(vote.vote > 0) - ranker.score(&vote.features, 0.0);
                for (slope, value) in gradient.iter_mut().zip(vote.features.values()) {
                    *slope += residual * value;
                }
            }
            for (weight, slope) in ranker.weights.iter_mut().zip(gradient) {
                *weight += rate * slope;
            }
        }
        ranker
    }
}

fn append(path: &Path, vote: &Vote) -> std::io::Result<()> {
    // The line end comes first, so that no vote joins a broken line.
    let line = format!("\n{}", serde_json::to_string(vote)?);
    let mut log = File::options().create(true).append(true).open(path)?;
    log.write_all(line.as_bytes())?;
    log.sync_data()
}

pub struct Ranker {
    weights: [f32; 9],
}

impl Ranker {
    /// The chance of a vote up. `liking` is what votes on the same subject add to its log-odds.
    pub fn score(&self, features: &Features, liking: f32) -> f32 {
        let terms = self.weights.iter().zip(features.values());
        let logit: f32 = terms.map(|(weight, value)| weight * value).sum();
        1.0 / (1.0 + (-logit - liking).exp())
    }
}
