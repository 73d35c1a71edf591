//! The VS Code extension's manifest knows what the program knows.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::run;

#[test]
fn the_severity_setting_offers_every_code_and_lists_simplifications_under_problems() {
    let sarif = run(&["check", "--format", "sarif", "--language", "llvm", "-"], "").stdout;
    let sarif: Value = serde_json::from_slice(&sarif).unwrap();
    let rules = sarif["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap();
    let codes = |is_wanted: &dyn Fn(&Value) -> bool| -> BTreeSet<&str> {
        rules.iter().filter(|it| is_wanted(it)).map(|it| it["id"].as_str().unwrap()).collect()
    };
    let manifest: Value =
        serde_json::from_str(include_str!("../../editors/vscode/package.json")).unwrap();
    let setting = &manifest["contributes"]["configuration"]["properties"]["foldlens.severity"];
    let keys = |field: &str| -> BTreeSet<&str> {
        setting[field].as_object().unwrap().keys().map(String::as_str).collect()
    };
    assert_eq!(keys("properties"), codes(&|_| true));

    // A dead block is faded, and follows from a branch that has its own finding.
    let manual = include_str!("../../docs/codes.md").replace('\r', "");
    let is_simplification = |rule: &Value| {
        let code = rule["id"].as_str().unwrap();
        code != "dead-block" && manual.contains(&format!("## `{code}`\n\nHint."))
    };
    assert_eq!(keys("default"), codes(&is_simplification));
}
