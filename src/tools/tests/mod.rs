mod arguments;
mod attachments;
mod detail;
mod export;
mod generated;
mod hidden;
mod mirror;
mod names;
mod notes;
mod pages;
mod passages;
mod privacy;
mod review;
mod schemas;
mod scope;
mod secrets;
mod smart_folders;
mod spellings;
mod todos;

use std::fs;

use itertools::Itertools;
use serde_json::{Value, json};

use super::*;
use crate::base::error::Code;
use crate::testing::{World, field};
