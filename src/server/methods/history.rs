//! `foldlens/history`

use serde::{Serialize, Serializer};
use serde_json::json;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Position, TextDocumentPositionParams};

use crate::analysis::log::{DiffLine, FunctionVersion};
use crate::server::revision::Revision;
use crate::server::session::Session;
use crate::text::demangled;

/// What was asked for, or a sentence for the user that says why there is none.
pub type Answer<T> = std::result::Result<T, String>;

#[derive(Serialize)]
pub struct History {
    #[serde(serialize_with = "flattened")]
    pub previous: Answer<Stop>,
    #[serde(serialize_with = "flattened")]
    pub next: Answer<Stop>,
    #[serde(serialize_with = "flattened")]
    pub comparison: Answer<Comparison>,
}

#[derive(Serialize)]
pub struct Stop {
    pub title: String,
    pub position: Position,
}

#[derive(Serialize)]
pub struct Comparison {
    function: String,
    old: Stop,
    new: Stop,
    /// Every line of both, after the sign that a unified diff gives it.
    lines: Vec<String>,
}

fn flattened<S: Serializer>(
    answer: &Answer<impl Serialize>,
    serializer: S,
) -> std::result::Result<S::Ok, S::Error> {
    match answer {
        Ok(found) => found.serialize(serializer),
        Err(why) => json!({"none": why}).serialize(serializer),
    }
}

pub async fn history(
    session: &Session,
    place: TextDocumentPositionParams,
) -> Result<Option<History>> {
    let answer = session.answer(&place.text_document.uri, move |revision, _| {
        Ok(Some(history_at(revision, revision.offset(place.position))))
    });
    answer.await
}

fn history_at(revision: &Revision, offset: u32) -> History {
    let Some(found) = revision.snapshot.function_history(offset) else {
        let why = match revision.snapshot.is_log() {
            true => "Put the cursor in a function of a dump.",
            false => "This is no log of a pass pipeline, as it has no 'IR Dump' banner.",
        };
        return History {
            previous: Err(why.into()),
            next: Err(why.into()),
            comparison: Err(why.into()),
        };
    };
    let symbol = format!("@{}", found.name);
    let function = demangled(&symbol).unwrap_or(symbol);
    let stop = |version: FunctionVersion| Stop {
        title: version.title,
        position: revision.position(version.offset),
    };
    let signed = |line| match line {
        DiffLine::Kept(text) => format!(" {text}"),
        DiffLine::Removed(text) => format!("-{text}"),
        DiffLine::Added(text) => format!("+{text}"),
    };
    let comparison = found.last_change.map(|change| Comparison {
        function: function.clone(),
        old: stop(change.old),
        new: stop(change.new),
        lines: change.lines.into_iter().map(signed).collect(),
    });
    History {
        previous: found.previous.map(stop).ok_or(format!("No earlier dump changes {function}.")),
        next: found.next.map(stop).ok_or(format!("No later dump changes {function}.")),
        comparison: comparison
            .ok_or(format!("Up to here, no two dumps that show all of {function} differ.")),
    }
}

impl Comparison {
    pub fn unified(&self) -> String {
        let [old, new] = [(&self.old, '+'), (&self.new, '-')].map(|(side, other_sign)| {
            let name = format!("{} {}, line {}", self.function, side.title, side.position.line + 1);
            (name, self.lines.iter().filter(|line| !line.starts_with(other_sign)).count())
        });
        let range = |count: usize| format!("{},{count}", count.min(1));
        let (from, to, lines) = (range(old.1), range(new.1), self.lines.join("\n"));
        format!("--- {}\n+++ {}\n@@ -{from} +{to} @@\n{lines}\n", old.0, new.0)
    }
}
