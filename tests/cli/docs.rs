//! The examples in the manual are run.

use serde_json::Value;

use crate::support::{LLVM, MLIR, run};

/// The language and the text of each fenced block.
fn blocks(markdown: &str) -> Vec<(&str, &str)> {
    markdown.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()).collect()
}

#[test]
fn each_code_has_its_severity_and_an_example_that_gives_it() {
    let sarif = run(&["check", "--format", "sarif", "--language", "llvm", "-"], "").stdout;
    let sarif: Value = serde_json::from_slice(&sarif).unwrap();
    let page = include_str!("../../docs/codes.md");
    for rule in sarif["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap() {
        let code = rule["id"].as_str().unwrap();
        let (_, section) = page.split_once(&format!("\n## `{code}`\n")).expect(code);
        let section = section.split("\n## ").next().unwrap();
        let described = rule["fullDescription"]["text"].as_str().unwrap();
        let (opening, help) = (&described[..12], rule["help"]["markdown"].as_str().unwrap());
        let quoted = |markdown: &str| markdown.replace('`', "'");
        assert!(quoted(section).contains(opening), "{code}");
        assert!(quoted(help).starts_with(&quoted(opening)), "{code}");
        for field in ["shortDescription", "fullDescription", "help"] {
            assert!(!rule[field]["text"].as_str().unwrap().contains('`'), "{code}");
        }
        assert!(!help.contains(".md") && help.contains("```") == section.contains("```"), "{code}");
        let [(language, before), rest @ ..] = &blocks(section)[..] else {
            assert!(["limit", "internal-error"].contains(&code), "{code} has no example");
            continue;
        };
        let language = if *language == "mlir" { MLIR } else { LLVM };
        let findings = language.check(before);
        let found = findings.iter().find(|found| found["code"] == code).expect(code);
        let severity = found["severity"].as_str().unwrap();
        assert!(
            section.trim_start().to_lowercase().starts_with(severity),
            "{code} is a {severity}"
        );
        assert_eq!(found["fixable"], !rest.is_empty(), "{code}");
        if let [(_, after)] = rest {
            assert_eq!(language.fix(before), *after, "{code}");
        }
    }
}

#[test]
fn the_readme_shows_what_its_first_commands_print() {
    let blocks = blocks(include_str!("../../README.md"));
    let commands = blocks[0].1.lines().filter_map(|line| Some(line.split_once(" -- ")?.1));
    let outputs: Vec<_> = commands.map(|it| run(&it.split(' ').collect::<Vec<_>>(), "")).collect();
    let shown = blocks.iter().filter(|(language, _)| *language == "text");
    for (output, (_, shown)) in outputs.iter().zip(shown) {
        assert_eq!(String::from_utf8_lossy(&output.stdout), *shown);
    }
    let statuses: Vec<_> = outputs.iter().map(|output| output.status.code()).collect();
    assert_eq!(statuses, [Some(1), Some(0)]);
}
