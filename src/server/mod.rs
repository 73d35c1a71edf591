//! The language server. It knows the protocol, and nothing of how a result is computed.
//!
//! `transport` finds clients, `wire` carries each one's messages to a `backend`, and that hands
//! each to its file in `methods`. A `session` holds the client's documents; `work` computes on
//! their revisions, for requests and for the `background`.

mod backend;
mod background;
mod capabilities;
mod markdown;
mod memory;
mod methods;
mod plain;
mod progress;
mod revision;
mod session;
mod transport;
mod wire;
mod work;
mod workers;

pub use plain::plain;
pub use transport::{Transport, run};
