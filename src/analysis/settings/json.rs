//! The settings as JSON, which an editor sends and `--settings` reads from a file.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::Settings;
use crate::language::{IndexBits, OwnMeaning};
use crate::mlir::{check_own_name, known_name};
use crate::prove::Budget;
use crate::report::{HintKind, nearest};

/// The name under which editors keep them.
pub const SECTION: &str = "foldlens";

const KEYS: [&str; 5] = ["hints", "severity", "budget", "indexBits", "operations"];

const HINTS: [(&str, HintKind); 4] = [
    ("compares", HintKind::Compare),
    ("maps", HintKind::Map),
    ("tripCounts", HintKind::TripCount),
    ("refinements", HintKind::Refinement),
];

/// What the user chose. A key that is absent or `null` chooses nothing.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Choices {
    hints: Option<Entries<bool>>,
    severity: Option<Entries<String>>,
    budget: Option<Given<u32>>,
    index_bits: Option<Given<u32>>,
    operations: Option<Entries<Meaning>>,
    /// These belong to the editor's extension, unless they are slips.
    #[serde(flatten)]
    others: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Meaning {
    SameAs(String),
    PassesOperand(usize),
}

/// A value of the wrong type is kept, so that it costs only its own setting.
#[derive(Deserialize)]
#[serde(untagged)]
enum Given<T> {
    Typed(T),
    Mistyped(Value),
}

type Entries<T> = Given<BTreeMap<String, Given<T>>>;

impl<T> Given<T> {
    fn typed(self) -> Option<T> {
        if let Self::Typed(value) = self { Some(value) } else { None }
    }
}

impl Choices {
    /// Reads the keys of the section `foldlens`.
    pub fn of_section(section: &Map<String, Value>) -> Self {
        Self::deserialize(section).unwrap_or_default()
    }

    /// Reads all of an editor's settings, or only the section. `None` if nothing is about foldlens.
    pub fn within(all: &Value) -> Option<Self> {
        let all = all.as_object()?;
        let mut section = all.get(SECTION).and_then(Value::as_object).cloned();
        // VS Code's `settings.json` joins the keys with dots.
        for (key, value) in all {
            let Some(path) = key.strip_prefix(SECTION).and_then(|it| it.strip_prefix('.')) else {
                continue;
            };
            let (key, entry) = path.split_once('.').map_or((path, None), |(a, b)| (a, Some(b)));
            let place = section.get_or_insert_default().entry(key).or_insert(Value::Null);
            match entry {
                Some(entry) if place.is_null() || place.is_object() => place[entry] = value.clone(),
                Some(_) => {}
                None => *place = value.clone(),
            }
        }
        let is_section = || all.keys().any(|key| meant(key).is_some());
        section.as_ref().or_else(|| is_section().then_some(all)).map(Self::of_section)
    }

    /// Makes the choices that are valid, and says what is wrong with the others.
    pub fn apply(self, settings: &mut Settings) -> Vec<String> {
        let mut outcomes = Vec::new();
        outcomes.extend(each("hints", self.hints, |name, to| set_hint(settings, name, to)));
        outcomes.extend(each("severity", self.severity, |code, level| match level {
            Given::Typed(level) => settings.set_severity(code, &level),
            Given::Mistyped(other) => settings.set_severity(code, &other.to_string()),
        }));
        outcomes.extend(self.budget.map(|percent| set_budget(settings, percent)));
        outcomes.extend(self.index_bits.map(|bits| set_index_bits(settings, bits)));
        outcomes.extend(each("operations", self.operations, |name, to| {
            set_operation(settings, name, to)
        }));
        let slip =
            |key: &String| Some(format!("`{key}` is no setting; did you mean `{}`?", meant(key)?));
        let slips = self.others.keys().filter_map(slip);
        outcomes.into_iter().filter_map(Result::err).chain(slips).collect()
    }
}

/// The setting that a key is, or is a slip for.
fn meant(key: &str) -> Option<&'static str> {
    KEYS.into_iter().find(|known| *known == key).or_else(|| nearest(key, KEYS))
}

fn each<T>(
    key: &str,
    entries: Option<Entries<T>>,
    mut set: impl FnMut(&str, Given<T>) -> Result<(), String>,
) -> Vec<Result<(), String>> {
    match entries {
        Some(Given::Typed(entries)) => {
            entries.into_iter().map(|(name, to)| set(&name, to)).collect()
        }
        // Lua has one empty table for both.
        Some(Given::Mistyped(Value::Array(list))) if list.is_empty() => Vec::new(),
        Some(Given::Mistyped(_)) => vec![Err(format!("`{key}` must be an object"))],
        None => Vec::new(),
    }
}

fn set_budget(settings: &mut Settings, percent: Given<u32>) -> Result<(), String> {
    let most = Budget::MAX_PERCENT;
    let percent = percent.typed().filter(|&percent| percent <= most);
    let percent = percent.ok_or(format!("`budget` must be a whole number from 0 to {most}"))?;
    settings.budget = Budget::percent(percent);
    Ok(())
}

fn set_index_bits(settings: &mut Settings, bits: Given<u32>) -> Result<(), String> {
    let bits = bits.typed().and_then(IndexBits::only);
    settings.conventions.index_bits = bits.ok_or("`indexBits` must be 32, 64 or null")?;
    Ok(())
}

fn set_operation(settings: &mut Settings, name: &str, to: Given<Meaning>) -> Result<(), String> {
    let meaning = check_own_name(name).and_then(|()| match to.typed() {
        Some(Meaning::SameAs(known)) => known_name(&known).map(OwnMeaning::SameAs),
        Some(Meaning::PassesOperand(position)) => Ok(OwnMeaning::PassesOperand(position)),
        None => Err(r#"expected `{"sameAs": NAME}` or `{"passesOperand": POSITION}`"#.into()),
    });
    let meaning = meaning.map_err(|cause| format!("`{name}` in `operations`: {cause}"))?;
    Arc::make_mut(&mut settings.conventions.operations).insert(name.into(), meaning);
    Ok(())
}

fn set_hint(settings: &mut Settings, name: &str, is_shown: Given<bool>) -> Result<(), String> {
    let Some(&(_, kind)) = HINTS.iter().find(|(known, _)| *known == name) else {
        let known = HINTS.map(|(name, _)| name).join(", ");
        return Err(format!("`{name}` is no kind of hint; use {known}"));
    };
    match is_shown.typed().ok_or(format!("`hints.{name}` must be true or false"))? {
        true => settings.hidden_hints.remove(&kind),
        false => settings.hidden_hints.insert(kind),
    };
    Ok(())
}
