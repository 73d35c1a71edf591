//! Reads the editor's settings.

use serde_json::{Map, Value};

use crate::analysis::Settings;
use crate::prove::Budget;
use crate::report::HintKind;

/// The name under which editors keep them.
pub const SECTION: &str = "foldlens";

const HINTS: [(&str, HintKind); 4] = [
    ("compares", HintKind::Compare),
    ("maps", HintKind::Map),
    ("tripCounts", HintKind::TripCount),
    ("refinements", HintKind::Refinement),
];

/// Some editors send all their settings, and some only the server's section.
pub fn section(sent: &Value) -> Option<&Map<String, Value>> {
    let is_section = ["hints", "severity", "budget"].iter().any(|key| sent.get(key).is_some());
    sent[SECTION].as_object().or(sent.as_object().filter(|_| is_section))
}

/// The settings with the editor's laid over them, and what was wrong with those. Keys of the
/// section that are not known belong to the editor's extension.
pub fn overlay(mut settings: Settings, section: &Map<String, Value>) -> (Settings, Vec<String>) {
    let mut problems = Vec::new();
    for (key, value) in section.iter().filter(|(_, value)| !value.is_null()) {
        let set_entry = match key.as_str() {
            "hints" => set_hint,
            "severity" => set_severity,
            "budget" => {
                problems.extend(set_budget(&mut settings, value).err());
                continue;
            }
            _ => continue,
        };
        match value {
            Value::Object(entries) => problems.extend(
                entries.iter().filter_map(|(name, to)| set_entry(&mut settings, name, to).err()),
            ),
            // Lua has one empty table for both.
            Value::Array(list) if list.is_empty() => {}
            _ => problems.push(format!("`{key}` must be an object")),
        }
    }
    (settings, problems)
}

fn set_budget(settings: &mut Settings, value: &Value) -> Result<(), String> {
    let most = Budget::MAX_PERCENT;
    let percent = value.as_u64().filter(|&percent| percent <= most.into());
    let percent = percent.ok_or(format!("`budget` must be a whole number from 0 to {most}"))?;
    settings.budget = Budget::percent(percent as u32);
    Ok(())
}

fn set_severity(settings: &mut Settings, code: &str, level: &Value) -> Result<(), String> {
    settings.set_severity(code, level.as_str().unwrap_or(&level.to_string()))
}

fn set_hint(settings: &mut Settings, name: &str, is_shown: &Value) -> Result<(), String> {
    let Some(&(_, kind)) = HINTS.iter().find(|(known, _)| *known == name) else {
        let known = HINTS.map(|(name, _)| name).join(", ");
        return Err(format!("`{name}` is no kind of hint; use {known}"));
    };
    match is_shown.as_bool().ok_or(format!("`hints.{name}` must be true or false"))? {
        true => settings.hidden_hints.remove(&kind),
        false => settings.hidden_hints.insert(kind),
    };
    Ok(())
}
