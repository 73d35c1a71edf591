//! Analyses each open document after every change, and pushes its diagnostics.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;
use tokio::sync::Semaphore;
use tokio::time::sleep;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::notification::PublishDiagnostics;
use tower_lsp::lsp_types::{PublishDiagnosticsParams, Url};

use super::progress::{self, Tally};
use super::revision::Revision;
use super::session::Session;
use super::wire::Frame;
use super::work;
use crate::analysis::{Cancel, Diagnostic, Document, Settings};
use crate::prove::Budget;

/// An analysis that takes longer gives way to requests, and shows what it has so far.
const SLOW: Duration = Duration::from_millis(100);

/// The time between two showings of what a slow analysis has so far.
const INTERIM_INTERVAL: Duration = Duration::from_secs(1);

/// The prover's budget for a draft, in percent of the user's.
const DRAFT_PERCENT: u64 = 1;

/// A draft reads the text anew. A larger text is slow for its size, and a draft would be as slow.
const DRAFT_BYTES: usize = 1 << 20;

/// The current analysis of a document, and one that was cancelled and has not noticed yet.
const ANALYSES_AT_ONCE: usize = 2;

/// Runs for as long as the document is open.
pub async fn follow(session: Arc<Session>, uri: Url) {
    let turns = Arc::new(Semaphore::new(ANALYSES_AT_ONCE));
    while let Some(revision) = session.revision(&uri) {
        let superseded = revision.superseded();
        let analysing = async {
            // A failure is logged, and the next edit tries again.
            let _ = analyse(&session, revision, &turns).await;
            std::future::pending().await
        };
        tokio::select! {
            biased;
            () = superseded => {}
            () = analysing => {}
        }
        // A client that reads slowly gets the newest diagnostics, not a queue of old ones.
        session.outbox.drained().await;
    }
}

async fn analyse(session: &Session, revision: Revision, turns: &Arc<Semaphore>) -> Result<()> {
    let turn = Arc::clone(turns).acquire_owned().await;
    let tally = Arc::new(Tally::default());
    let complete = work::spawn({
        let (revision, tally) = (revision.clone(), Arc::clone(&tally));
        let (precedence, began) = (Arc::clone(&session.precedence), Instant::now());
        move |cancel| {
            let _turn = turn;
            let found = revision.snapshot.diagnostics(cancel, &|done, total| {
                tally.record(done, total);
                if done < total && began.elapsed() > SLOW {
                    precedence.give_way();
                }
            })?;
            Ok((!revision.client.pulls_diagnostics).then(|| publication(&revision, found)))
        }
    });
    let meanwhile = async {
        sleep(SLOW).await;
        let _reporting = progress::report(session, &revision, tally);
        if !revision.client.pulls_diagnostics {
            let _ = publish_interims(session, &revision).await;
        }
        std::future::pending().await
    };
    let frame = tokio::select! {
        biased;
        frame = complete => frame?,
        frame = meanwhile => frame,
    };
    frame.into_iter().for_each(|frame| session.outbox.send(frame));
    Ok(())
}

/// Publishes the findings of the items that are done and, for the others, those of a draft.
async fn publish_interims(session: &Session, revision: &Revision) -> Result<()> {
    let settings = Settings::clone(&session.state().settings);
    let drafted = revision.clone();
    let draft: Arc<[Diagnostic]> =
        work::spawn(move |cancel| draft(&drafted, settings, cancel)).await?.into();
    loop {
        let (revision, draft) = (revision.clone(), Arc::clone(&draft));
        let interim = work::spawn(move |_| {
            let mut found = revision.snapshot.diagnostics_so_far();
            let known: FxHashSet<_> = found.iter().map(|known| known.span).collect();
            found.extend(draft.iter().filter(|early| !known.contains(&early.span)).cloned());
            found.sort_by_key(|found| (found.span, found.code));
            Ok(publication(&revision, found))
        });
        session.outbox.send(interim.await?);
        tokio::join!(session.outbox.drained(), sleep(INTERIM_INTERVAL));
    }
}

/// The findings that take next to no proving, wherever they stand among the hard ones.
fn draft(revision: &Revision, settings: Settings, cancel: &Cancel) -> Result<Vec<Diagnostic>> {
    let text = revision.source().text();
    if text.len() > DRAFT_BYTES {
        return Ok(Vec::new());
    }
    let budget = Budget::percent(settings.budget.scale(DRAFT_PERCENT) as u32);
    let settings = Arc::new(Settings { budget, ..settings });
    let copy = Document::new(revision.snapshot.language(), text.to_owned(), settings);
    Ok(copy.snapshot().diagnostics(cancel, &|_, _| {})?)
}

fn publication(revision: &Revision, found: Vec<Diagnostic>) -> Frame {
    Frame::notification::<PublishDiagnostics>(PublishDiagnosticsParams {
        uri: revision.uri.clone(),
        diagnostics: revision.diagnostics(found),
        version: Some(revision.version),
    })
}
