//! `foldlens/status`

use serde::Serialize;

use crate::intern::live_nodes;
use crate::server::session::Session;

#[derive(Serialize)]
pub struct Status {
    /// Those of the client that asks.
    documents: usize,
    interned: usize,
    clients: usize,
}

pub fn status(session: &Session) -> Status {
    let documents = session.state().documents.len();
    Status { documents, interned: live_nodes(), clients: Session::count() }
}
