//! What a tool is: its arguments' type, its output's type and one function between them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::schema::ObjectSchema;
use super::{Caller, Context, arguments};
use crate::base::error::{Error, Result};
use crate::extract::Picture;
use crate::library::Library;

pub struct Tool<Args, Output> {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub group: Group,
    pub needs: Needs,
    pub run: fn(&Context, Args) -> Result<Output>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Group {
    Read,
    App,
    /// It only adds, or moves. `repeatable` means that a second call changes nothing more.
    Write {
        repeatable: bool,
    },
    /// Also of the group `write`, but it replaces what was there.
    Rewrite,
    Destructive,
}

impl Group {
    pub fn changes_something(self) -> bool {
        !matches!(self, Self::Read | Self::App)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::App => "app",
            Self::Write { .. } | Self::Rewrite => "write",
            Self::Destructive => "destructive",
        }
    }
}

/// The part of the index that a tool reads. A command has no server to keep that up for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Needs {
    Text,
    Vectors,
}

/// A tool's output, with what any tool may add to it.
#[derive(Serialize, JsonSchema)]
pub struct Reply<Output> {
    #[serde(flatten)]
    pub output: Output,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// MCP carries these beside the result. Other front ends get them as this field.
    #[serde(rename = "images", skip_serializing_if = "Vec::is_empty")]
    #[schemars(skip)]
    pub pictures: Vec<Picture>,
}

impl<Output: Serialize> Reply<Output> {
    pub fn to_json(&self) -> Result<Value> {
        to_json(self)
    }
}

/// How front ends that print JSON report a failure.
#[derive(Serialize)]
pub struct ErrorReply {
    pub error: Error,
}

/// A field that is `None` is left out, since some clients refuse `null`.
pub fn to_json(value: &impl Serialize) -> Result<Value> {
    let mut json = serde_json::to_value(value).map_err(Error::internal)?;
    remove_nulls(&mut json);
    Ok(json)
}

fn remove_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(remove_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(remove_nulls),
        _ => {}
    }
}

impl<Args: DeserializeOwned + JsonSchema, Output> Tool<Args, Output> {
    /// For callers inside the program. Their arguments pass the same checks as a client's.
    pub fn call(&self, library: &Library, caller: Caller, args: &Args) -> Result<Reply<Output>>
    where
        Args: Serialize,
    {
        self.check_and_run(library, caller, to_json(args)?)
    }

    fn check_and_run(
        &self,
        library: &Library,
        caller: Caller,
        given: Value,
    ) -> Result<Reply<Output>> {
        let args = arguments::parse(given)?;
        if self.needs == Needs::Vectors {
            library.prepare_search(true, false)?;
        }
        let context = Context::new(library, caller);
        let outcome = catch_unwind(AssertUnwindSafe(|| (self.run)(&context, args)))
            .unwrap_or_else(|_| Err(Error::internal(format!("{} failed", self.name))));
        library.finish_call();
        Ok(Reply {
            output: outcome?,
            warnings: context.warnings.into_inner().into_iter().unique().collect(),
            pictures: context.pictures.into_inner(),
        })
    }
}

/// A tool with its types erased, for front ends that are given its name and JSON.
pub trait AnyTool: Sync {
    fn name(&self) -> &'static str;
    fn title(&self) -> &'static str;
    fn description(&self) -> &'static str;
    fn group(&self) -> Group;
    fn input_schema(&self) -> ObjectSchema;
    fn output_schema(&self) -> ObjectSchema;
    /// The result at full depth, from which the web app's types are written.
    #[cfg(test)]
    fn full_output_schema(&self, generator: &mut schemars::SchemaGenerator) -> schemars::Schema;
    fn call_with_json(
        &self,
        library: &Library,
        caller: Caller,
        given: Value,
    ) -> Result<Reply<Value>>;
}

impl<Args, Output> AnyTool for Tool<Args, Output>
where
    Args: DeserializeOwned + JsonSchema,
    Output: Serialize + JsonSchema,
{
    fn name(&self) -> &'static str {
        self.name
    }

    fn title(&self) -> &'static str {
        self.title
    }

    fn description(&self) -> &'static str {
        self.description
    }

    fn group(&self) -> Group {
        self.group
    }

    fn input_schema(&self) -> ObjectSchema {
        ObjectSchema::of_input::<Args>()
    }

    fn output_schema(&self) -> ObjectSchema {
        ObjectSchema::of_output::<Reply<Output>>()
    }

    #[cfg(test)]
    fn full_output_schema(&self, generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        Reply::<Output>::json_schema(generator)
    }

    fn call_with_json(
        &self,
        library: &Library,
        caller: Caller,
        given: Value,
    ) -> Result<Reply<Value>> {
        let Reply {
            output,
            warnings,
            pictures,
        } = self.check_and_run(library, caller, given)?;
        Ok(Reply {
            output: to_json(&output)?,
            warnings,
            pictures,
        })
    }
}
