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

/// Each from 0 to 1.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Features {
    pub bridge: f32,
    pub entity: f32,
    pub pair: f32,
    pub strength: f32,
    pub folders: f32,
    pub years: f32,
}

impl Features {
    fn values(&self) -> [f32; 6] {
        [
            self.bridge,
            self.entity,
            self.pair,
            self.strength,
            self.folders,
            self.years,
        ]
    }
}

const BEFORE_ANY_VOTE: Features = Features {
    bridge: -0.8,
    entity: -1.1,
    pair: -0.7,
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
        let log = match std::fs::read(path(data_dir)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.map_err(Error::io(&path(data_dir)))?,
        };
        let votes = log
            .rsplit(|byte| *byte == b'\n')
            .filter_map(|line| serde_json::from_slice::<Vote>(line).ok());
        Ok(Self(
            votes
                .filter(|vote| vote.format == FORMAT)
                .unique_by(|vote| vote.item.clone())
                .filter(|vote| vote.vote != 0)
                .collect(),
        ))
    }

    pub fn cast(data_dir: &Path, item: &str, vote: i8, features: Features) -> Result<()> {
        files::private_folder(data_dir)?;
        let append = || {
            // The line end comes first, so that no vote joins a broken line.
            let line = format!(
                "\n{}",
                serde_json::to_string(&Vote {
                    format: FORMAT,
                    item: item.into(),
                    vote,
                    features
                })?
            );
            let mut log = File::options()
                .create(true)
                .append(true)
                .open(path(data_dir))?;
            log.write_all(line.as_bytes())
                .and_then(|()| log.sync_data())
        };
        append().map_err(Error::io(&path(data_dir)))
    }

    pub fn on(&self, item: &str) -> i8 {
        self.0
            .iter()
            .find(|vote| vote.item == item)
            .map_or(0, |vote| vote.vote)
    }

    /// Logistic regression, held to the starting weights so that a few votes move it only a little.
    pub fn ranker(&self) -> Ranker {
        let mut ranker = Ranker(BEFORE_ANY_VOTE.values());
        let rate = 1.0 / (1.0 + self.0.len() as f32);
        for _ in 0..50 {
            let mut slope: [f32; 6] =
                std::array::from_fn(|at| BEFORE_ANY_VOTE.values()[at] - ranker.0[at]);
            for vote in &self.0 {
                let miss = f32::from(u8::from(vote.vote > 0)) - ranker.score(&vote.features);
                slope
                    .iter_mut()
                    .zip(vote.features.values())
                    .for_each(|(slope, value)| *slope += miss * value);
            }
            ranker
                .0
                .iter_mut()
                .zip(slope)
                .for_each(|(weight, slope)| *weight += rate * slope);
        }
        ranker
    }
}

pub struct Ranker([f32; 6]);

impl Ranker {
    /// The chance of a vote up.
    pub fn score(&self, features: &Features) -> f32 {
        1.0 / (1.0
            + (-self
                .0
                .iter()
                .zip(features.values())
                .map(|(weight, value)| weight * value)
                .sum::<f32>())
            .exp())
    }
}
