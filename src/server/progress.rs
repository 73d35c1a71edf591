//! Tells the editor how far a long analysis is.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use tokio::sync::oneshot;
use tokio::time::timeout;
use tower_lsp::lsp_types::notification::Progress;
use tower_lsp::lsp_types::request::WorkDoneProgressCreate;
use tower_lsp::lsp_types::{
    NumberOrString, ProgressParams, ProgressParamsValue, WorkDoneProgress, WorkDoneProgressBegin,
    WorkDoneProgressCreateParams, WorkDoneProgressReport,
};

use super::revision::Revision;
use super::session::Session;
use super::wire::Frame;

/// The time before the first report, and between two.
const INTERVAL: Duration = Duration::from_millis(250);

/// The percentage of the items that are done.
#[derive(Default)]
pub struct Tally(AtomicU32);

impl Tally {
    pub fn record(&self, done: usize, total: usize) {
        self.0.fetch_max((100 * done / total) as u32, Ordering::Relaxed);
    }

    fn percentage(&self) -> Option<u32> {
        Some(self.0.load(Ordering::Relaxed))
    }
}

/// Reports until the returned guard is dropped.
pub fn report(session: &Session, revision: &Revision, tally: Arc<Tally>) -> impl Drop + use<> {
    let (guard, mut finished) = oneshot::channel::<()>();
    if !revision.client.shows_progress {
        return guard;
    }
    let (client, outbox) = (session.client.clone(), session.outbox.clone());
    let file = revision.uri.path().rsplit('/').next().unwrap_or_default();
    let title =
        format!("Analysing {}", percent_encoding::percent_decode_str(file).decode_utf8_lossy());
    tokio::spawn(async move {
        let mut goes_on = async || timeout(INTERVAL, &mut finished).await.is_err();
        let token = NumberOrString::String(format!("foldlens/{}", client.next_request_id()));
        let create = WorkDoneProgressCreateParams { token: token.clone() };
        if !goes_on().await || client.send_request::<WorkDoneProgressCreate>(create).await.is_err()
        {
            return;
        }
        let send = |step| {
            let value = ProgressParamsValue::WorkDone(step);
            let params = ProgressParams { token: token.clone(), value };
            outbox.send(Frame::notification::<Progress>(params));
        };
        let mut percentage = tally.percentage();
        let begin = WorkDoneProgressBegin { title, percentage, ..Default::default() };
        send(WorkDoneProgress::Begin(begin));
        while goes_on().await {
            if percentage != tally.percentage() {
                percentage = tally.percentage();
                let report = WorkDoneProgressReport { percentage, ..Default::default() };
                send(WorkDoneProgress::Report(report));
            }
        }
        send(WorkDoneProgress::End(Default::default()));
    });
    guard
}
