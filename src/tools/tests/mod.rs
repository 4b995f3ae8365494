mod arguments;
mod attachments;
mod export;
mod generated;
mod notes;
mod pages;
mod privacy;
mod schemas;

use std::fs;

use itertools::Itertools;
use serde_json::{Value, json};

use super::*;
use crate::base::error::Code;
use crate::testing::{World, field};
