//! All that belongs to one client. The text comes from its messages alone, never from a file.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tempfile::TempDir;
use tokio::sync::{oneshot, watch};
use tokio::task::AbortHandle;
use tower_lsp::Client;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::Url;

use super::capabilities::Capabilities;
use super::revision::Revision;
use super::wire::Outbox;
use super::work::{self, Precedence};
use super::workers::Lane;
use crate::analysis::{Cancel, Document, Settings};

static LIVE_SESSIONS: AtomicUsize = AtomicUsize::new(0);

pub struct Session {
    /// Its requests must be awaited in a task of their own: tower-lsp panics when the answer comes
    /// to a handler that was cancelled.
    pub client: Client,
    pub outbox: Outbox,
    /// What the command line set.
    pub defaults: Settings,
    pub precedence: Arc<Precedence>,
    state: Mutex<State>,
}

pub struct State {
    pub capabilities: Capabilities,
    pub settings: Arc<Settings>,
    pub documents: BTreeMap<Url, OpenDocument>,
    /// Where to say the editor's process id, if the server ends with that process.
    pub tell_editor: Option<oneshot::Sender<u32>>,
    /// Holds the files that the editor was asked to show. It is made on first need.
    pub scratch: Option<TempDir>,
}

pub struct OpenDocument {
    pub document: Document,
    pub version: i32,
    /// Sent to after each change of the text or the settings.
    pub changes: watch::Sender<()>,
    /// Whether the background has finished with the present state.
    pub is_analysed: watch::Sender<bool>,
    pub background: AbortHandle,
}

impl OpenDocument {
    pub fn announce_change(&self) {
        self.changes.send_replace(());
        self.is_analysed.send_replace(false);
    }
}

impl Drop for OpenDocument {
    fn drop(&mut self) {
        self.background.abort();
    }
}

impl Session {
    pub fn new(
        client: Client,
        outbox: Outbox,
        defaults: Settings,
        tell_editor: Option<oneshot::Sender<u32>>,
    ) -> Self {
        LIVE_SESSIONS.fetch_add(1, Ordering::Relaxed);
        let state = Mutex::new(State {
            capabilities: Capabilities::default(),
            settings: Arc::new(defaults.clone()),
            documents: BTreeMap::new(),
            tell_editor,
            scratch: None,
        });
        Self { client, outbox, defaults, precedence: Arc::default(), state }
    }

    /// How many clients the process serves.
    pub fn count() -> usize {
        LIVE_SESSIONS.load(Ordering::Relaxed)
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn capabilities(&self) -> Capabilities {
        self.state().capabilities
    }

    pub fn revision(&self, uri: &Url) -> Option<Revision> {
        let state = self.state();
        let open = state.documents.get(uri)?;
        Some(Revision {
            uri: uri.clone(),
            version: open.version,
            snapshot: open.document.snapshot(),
            client: state.capabilities,
            changes: open.changes.subscribe(),
        })
    }

    /// Computes for a request, ahead of the background.
    pub async fn compute<T: Send + 'static>(
        &self,
        job: impl FnOnce(&Cancel) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let _urgent = self.precedence.claim();
        work::run(Lane::Request, job).await
    }

    /// Answers from the document as it is now; with `null` if it is not open.
    pub async fn answer<T: Send + 'static>(
        &self,
        uri: &Url,
        job: impl FnOnce(&Revision, &Cancel) -> Result<Option<T>> + Send + 'static,
    ) -> Result<Option<T>> {
        match self.revision(uri) {
            Some(revision) => self.compute(move |cancel| job(&revision, cancel)).await,
            None => Ok(None),
        }
    }

    /// Like `answer`, for work that may be long and is of no use after an edit.
    pub async fn answer_unless_edited<T: Send + 'static>(
        &self,
        uri: &Url,
        job: impl FnOnce(&Revision, &Cancel) -> Result<Option<T>> + Send + 'static,
    ) -> Result<Option<T>> {
        let Some(revision) = self.revision(uri) else { return Ok(None) };
        let superseded = revision.superseded();
        tokio::select! {
            biased;
            answer = self.compute(move |cancel| job(&revision, cancel)) => answer,
            () = superseded => Err(Error::content_modified()),
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.state().documents.clear();
        LIVE_SESSIONS.fetch_sub(1, Ordering::Relaxed);
    }
}
