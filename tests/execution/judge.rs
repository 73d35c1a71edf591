//! Gives programs to the product, many in a file, and holds its answers against their runs.

use std::collections::BTreeMap;
use std::slice;

use serde_json::Value;

use crate::facts::{Verdict, judge};
use crate::formulas;
use crate::generate::Program;
use crate::inputs::{Input, inputs};
use crate::machine::{Overflow, Trace, run};
use crate::print::{FORMS, Form, print};
use crate::program::{Function, Kind};
use crate::read::read;
use crate::refinement::departure;
use crate::support::{self, MLIR, verifier};

const SETTINGS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/execution/settings.json");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    /// The fixed text can be read, and verifies.
    Valid(Form),
    Refines(Form),
    Facts(Form),
    Formulas(Form),
    SameFindings,
}

#[derive(Clone)]
pub struct Failure {
    pub seed: u64,
    pub check: Check,
    pub message: String,
}

/// How much was really tested. A program counts once for each form.
#[derive(Debug, Default)]
pub struct Tally {
    pub programs: usize,
    pub changed: usize,
    pub runs: usize,
    pub defined_runs: usize,
    pub facts: usize,
    /// The facts that some run has borne out, by their kind and result; and the runs that have
    /// borne out a formula, by its operation.
    pub confirmed: BTreeMap<String, usize>,
}

pub struct Judge<'a> {
    programs: &'a [Program],
    pub tally: &'a mut Tally,
    pub failures: Vec<Failure>,
}

pub fn file(programs: &[Program], form: Form) -> String {
    programs.iter().map(|program| print(&program.function, form)).collect()
}

/// What a command prints for the file of these programs, under their settings.
pub fn product(command: &[&str], programs: &[Program], form: Form) -> String {
    product_at("-", command, programs, form)
}

fn product_at(place: &str, command: &[&str], programs: &[Program], form: Form) -> String {
    let width = programs[0].index_bits.map(|bits| format!("--index-bits={bits}"));
    let words = [
        command,
        &["--language", "mlir", "--settings", SETTINGS],
        width.as_deref().as_slice(),
        &["--", place],
    ]
    .concat();
    let output = support::run(&words, &file(programs, form));
    assert!(output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn describe(function: &Function, input: &Input) -> String {
    let pairs = function.body.arguments.iter().zip(&input.arguments);
    let used = pairs.filter(|(parameter, _)| function.body.uses(**parameter));
    let used = used.map(|(&it, number)| format!(", {} = {number}", function.values[it].name));
    let Input { index_bits, thread, .. } = input;
    format!("in thread {thread} with a {index_bits}-bit index{}", used.collect::<String>())
}

impl<'a> Judge<'a> {
    pub fn new(programs: &'a [Program], tally: &'a mut Tally) -> Self {
        Self { programs, tally, failures: Vec::new() }
    }

    pub fn check(&mut self, check: Check) {
        match check {
            Check::Valid(form) | Check::Refines(form) => self.fixes(form),
            Check::Facts(form) => {
                let lines = product(&["facts"], self.programs, form);
                let facts = lines.lines().map(|line| serde_json::from_str(line).unwrap());
                self.facts(form, &facts.collect::<Vec<_>>());
            }
            Check::Formulas(form) => self.programs.iter().for_each(|it| self.formulas(it, form)),
            Check::SameFindings => self.findings(),
        }
    }

    fn fail(&mut self, program: &Program, check: Check, message: String) {
        self.failures.push(Failure { seed: program.seed, check, message });
    }

    fn originals(&self, form: Form) -> Vec<Function> {
        let text = file(self.programs, form);
        read(&text).unwrap_or_else(|why| panic!("{why}, in a generated program:\n{text}"))
    }

    fn defined_runs(&mut self, program: &Program, original: &Function) -> Vec<(Input, Trace)> {
        let inputs = inputs(program);
        self.tally.runs += inputs.len();
        let defined = inputs.into_iter().filter_map(|input| {
            let trace = run(original, &input, Overflow::Stops).ok()?;
            Some((input, trace))
        });
        defined.inspect(|_| self.tally.defined_runs += 1).collect()
    }

    fn can_verify(&self, form: Form) -> bool {
        verifier::is_wanted() && (form == Form::Generic || !self.programs[0].is_downstream)
    }

    fn fixes(&mut self, form: Form) {
        let text = file(self.programs, form);
        let fixed = product(&["fix"], self.programs, form);
        if self.can_verify(form) {
            verifier::verify(MLIR, &text)
                .unwrap_or_else(|why| panic!("a generated program:\n{why}"));
        }
        self.fixed_text(form, &fixed);
    }

    pub fn fixed_text(&mut self, form: Form, text: &str) {
        let verified = if self.can_verify(form) { verifier::verify(MLIR, text) } else { Ok(()) };
        let fixed = match verified.and_then(|()| read(text)) {
            Ok(fixed) if fixed.len() == self.programs.len() => fixed,
            other => {
                let why = other.err().unwrap_or("a function is gone".into());
                return self
                    .programs
                    .iter()
                    .for_each(|it| self.fail(it, Check::Valid(form), why.clone()));
            }
        };
        for ((program, original), fixed) in
            self.programs.iter().zip(self.originals(form)).zip(fixed)
        {
            self.tally.programs += 1;
            self.tally.changed += usize::from(print(&original, form) != print(&fixed, form));
            let message =
                self.defined_runs(program, &original).iter().find_map(|(input, trace)| {
                    let departure = departure(trace, &fixed, input)?;
                    Some(format!("{}: {departure}", describe(&original, input)))
                });
            if let Some(message) = message {
                self.fail(program, Check::Refines(form), message);
            }
        }
    }

    pub fn facts(&mut self, form: Form, facts: &[Value]) {
        for (program, original) in self.programs.iter().zip(self.originals(form)) {
            let (runs, name) =
                (self.defined_runs(program, &original), format!("@{}", original.name));
            for fact in facts.iter().filter(|it| it["function"] == name) {
                self.tally.facts += 1;
                match judge(fact, &original, &runs) {
                    Verdict::Untested => {}
                    Verdict::Holds => {
                        let words = [&fact["kind"], &fact["result"]].map(Value::as_str);
                        let kind = words.into_iter().flatten().collect::<Vec<_>>().join(" ");
                        *self.tally.confirmed.entry(kind).or_default() += 1;
                    }
                    Verdict::FailsFor(input) => {
                        let message =
                            format!("{}: this is false: {fact}", describe(&original, input));
                        self.fail(program, Check::Facts(form), message);
                    }
                }
            }
        }
    }

    fn formulas(&mut self, program: &Program, form: Form) {
        let text = print(&program.function, form);
        let original = read(&text).unwrap().remove(0);
        let mut runs = None;
        for op in original.body.all_ops() {
            let Kind::Structured(nest) = &op.kind else { continue };
            let column = text.lines().nth(op.line - 1).unwrap().find(nest.name).unwrap() + 1;
            let place = format!("-:{}:{column}", op.line);
            let hover = product_at(&place, &["explain"], slice::from_ref(program), form);
            for (input, trace) in runs.get_or_insert_with(|| self.defined_runs(program, &original))
            {
                let Some(run) = trace.nests.get(&op.line) else { continue };
                if let Err(why) = formulas::compare(&hover, &original, op, nest, run) {
                    let message =
                        format!("{}: {why}, by this hover:\n{hover}", describe(&original, input));
                    return self.fail(program, Check::Formulas(form), message);
                }
                *self.tally.confirmed.entry(nest.name.into()).or_default() += 1;
            }
        }
    }

    /// The codes of each program's findings, sorted.
    fn codes(&self, form: Form) -> Vec<Vec<String>> {
        let lines = |(at, program): (usize, &Program)| {
            vec![at; print(&program.function, form).lines().count()]
        };
        let owners: Vec<usize> = self.programs.iter().enumerate().flat_map(lines).collect();
        let mut codes = vec![Vec::new(); self.programs.len()];
        let findings = product(&["check", "--format", "json"], self.programs, form);
        for finding in serde_json::from_str::<Vec<Value>>(&findings).unwrap() {
            let owner = owners[finding["line"].as_u64().unwrap() as usize - 1];
            codes[owner].push(finding["code"].as_str().unwrap().to_owned());
        }
        codes.iter_mut().for_each(|codes| codes.sort());
        codes
    }

    fn findings(&mut self) {
        let [custom, generic] = FORMS.map(|form| self.codes(form));
        for ((program, custom), generic) in self.programs.iter().zip(custom).zip(generic) {
            if custom != generic {
                let message = format!("the custom form has {custom:?}, the generic {generic:?}");
                self.fail(program, Check::SameFindings, message);
            }
        }
    }
}
