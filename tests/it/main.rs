//! Tests that run the real binary, as a terminal or an MCP client would, and one set that reads
//! its source: `layers`.

// These modules are shared with the product, which uses more of them than the tests do.
#[allow(dead_code, unused_imports)]
#[path = "../../src/fixture/mod.rs"]
mod fixture;
#[allow(dead_code)]
#[path = "../../src/base"]
mod base {
    pub mod limits;

    /// The sample's clock. The product's module would bring its own tests along.
    pub mod dates {
        pub fn now() -> jiff::ZonedDateTime {
            jiff::ZonedDateTime::now()
        }
    }
}
#[allow(dead_code)]
#[path = "../../src/store"]
mod store {
    pub mod proto;
}

mod attachments;
mod bridge;
mod cli;
mod deadline;
mod documents;
mod download;
mod first_run;
mod harness;
mod http;
mod jobs;
mod lasting_copy;
mod layers;
mod llm;
mod mcp;
mod processes;
mod publishing;
mod random_writes;
mod recognition;
mod released;
mod setup;
mod stress;
mod terminal;
mod web;
mod writing;
