//! Analyses each open document after every change, and pushes its diagnostics.

use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::FutureExt;
use rustc_hash::FxHashSet;
use tokio::sync::Semaphore;
use tokio::time::sleep;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::notification::PublishDiagnostics;
use tower_lsp::lsp_types::{PublishDiagnosticsParams, Url};

use super::progress::{self, Tally};
use super::revision::Revision;
use super::session::{OpenDocument, Session};
use super::wire::Frame;
use super::workers::Lane;
use super::{memory, work};
use crate::analysis::{Diagnostic, Document, Settings};
use crate::prove::Budget;

/// An analysis that takes longer gives way to requests, and shows what it has so far.
const SLOW: Duration = Duration::from_millis(100);

/// The time between two showings of what a slow analysis has so far.
const INTERIM_INTERVAL: Duration = Duration::from_secs(1);

/// The prover's budget for a draft, in percent of the default.
const DRAFT_PERCENT: u32 = 1;

/// A draft helps only where proofs make the analysis slow: where it takes longer than this.
const USUAL_TIME_PER_BYTE: Duration = Duration::from_micros(1);

/// A draft holds a second copy of the document, so none is made of a larger one.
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
            if let Some(open) = session.state().documents.get(&uri) {
                open.is_analysed.send_replace(true);
            }
            memory::release_in(memory::AFTER_ANALYSIS).await;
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

/// Ends when the document's results are cached; with an error if it changes first.
pub async fn wait_for_analysis(session: &Session, uri: &Url) -> Result<()> {
    let subscribe = |open: &OpenDocument| (open.changes.subscribe(), open.is_analysed.subscribe());
    let signals = session.state().documents.get(uri).map(subscribe);
    let Some((mut changes, mut is_analysed)) = signals else { return Ok(()) };
    tokio::select! {
        biased;
        _ = changes.changed() => Err(Error::content_modified()),
        _ = is_analysed.wait_for(|&is_analysed| is_analysed) => Ok(()),
    }
}

async fn analyse(session: &Session, revision: Revision, turns: &Arc<Semaphore>) -> Result<()> {
    let turn = Arc::clone(turns).acquire_owned().await;
    let tally = Arc::new(Tally::default());
    let complete = work::run(Lane::Background, {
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
    let mut drafting = pin!(draft(session, revision.clone()).fuse());
    let (mut draft, mut shown) = (Arc::<[Diagnostic]>::default(), None);
    // A quick draft is waited for, so that an edited item's findings don't blink.
    let mut pause = SLOW;
    loop {
        tokio::select! {
            found = &mut drafting => draft = found?.into(),
            () = sleep(pause) => {}
        }
        pause = INTERIM_INTERVAL;
        let (revision, draft) = (revision.clone(), Arc::clone(&draft));
        let interim = work::run(Lane::Request, move |_| {
            let mut found = revision.snapshot.diagnostics_so_far();
            let known: FxHashSet<_> = found.iter().map(|known| known.span).collect();
            found.extend(draft.iter().filter(|early| !known.contains(&early.span)).cloned());
            found.sort_by_key(|found| (found.span, found.code));
            Ok(publication(&revision, found))
        });
        let interim = interim.await?;
        if shown.as_ref() != Some(&interim) {
            session.outbox.send(shown.insert(interim).clone());
            session.outbox.drained().await;
        }
    }
}

/// The findings that take next to no proving, wherever they stand among the hard ones.
async fn draft(session: &Session, revision: Revision) -> Result<Vec<Diagnostic>> {
    let settings = Settings::clone(&session.state().settings);
    let budget = Budget::percent(DRAFT_PERCENT);
    let bytes = revision.source().text().len();
    if bytes > DRAFT_BYTES || settings.budget == Budget::percent(0) {
        return Ok(Vec::new());
    }
    sleep(USUAL_TIME_PER_BYTE * bytes as u32).await;
    let precedence = Arc::clone(&session.precedence);
    let drafting = work::run(Lane::Background, move |cancel| {
        let (language, text) = (revision.snapshot.language(), revision.source().text());
        let copy = Document::new(language, text.into(), Settings { budget, ..settings }.into());
        Ok(copy.snapshot().diagnostics(cancel, &|_, _| precedence.give_way())?)
    });
    drafting.await
}

fn publication(revision: &Revision, found: Vec<Diagnostic>) -> Frame {
    Frame::notification::<PublishDiagnostics>(PublishDiagnosticsParams {
        uri: revision.uri.clone(),
        diagnostics: revision.diagnostics(found),
        version: Some(revision.version),
    })
}
