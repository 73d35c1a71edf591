//! Writes a program as MLIR text, in the custom or the generic form.

mod affine;
mod custom;
mod generic;

use std::fmt;

use crate::program::{Applied, Block, Function, Op, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Custom,
    Generic,
}

pub const FORMS: [Form; 2] = [Form::Custom, Form::Generic];

/// The function, after the aliases that it uses.
pub fn print(function: &Function, form: Form) -> String {
    let mut printer = Printer { function, form, aliases: Vec::new() };
    let text = match form {
        Form::Custom => printer.custom_function(),
        Form::Generic => printer.generic_function(),
    };
    format!("{}{text}\n", printer.aliases.concat())
}

struct Printer<'a> {
    function: &'a Function,
    form: Form,
    aliases: Vec<String>,
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Index => write!(out, "index"),
            Self::Int(bits) => write!(out, "i{bits}"),
            Self::Memory => write!(out, "memref<?x?xi32>"),
        }
    }
}

fn commas(parts: impl IntoIterator<Item = impl ToString>) -> String {
    parts.into_iter().map(|part| part.to_string()).collect::<Vec<_>>().join(", ")
}

/// `3 : i32`, or `true`.
fn literal(value: i128, ty: Type) -> String {
    if ty == Type::Int(1) { (value != 0).to_string() } else { format!("{value} : {ty}") }
}

impl Printer<'_> {
    fn name(&self, value: Value) -> &str {
        &self.function.values[value].name
    }

    fn names(&self, values: &[Value]) -> String {
        commas(values.iter().map(|&value| self.name(value)))
    }

    fn types(&self, values: &[Value]) -> String {
        commas(values.iter().map(|&value| self.function.ty(value)))
    }

    fn typed_names(&self, values: &[Value]) -> String {
        commas(values.iter().map(|&it| format!("{}: {}", self.name(it), self.function.ty(it))))
    }

    /// The map itself, or a new alias of it.
    fn map(&mut self, applied: &Applied) -> String {
        let text = affine::map(&applied.map);
        if !applied.is_alias {
            return text;
        }
        let alias = format!("#{}_{}", self.function.name, self.aliases.len());
        self.aliases.push(format!("{alias} = {text}\n"));
        alias
    }

    fn op(&mut self, op: &Op) -> String {
        let text = match self.form {
            Form::Custom => self.custom(op),
            Form::Generic => self.generic(op),
        };
        match op.results.first().map(|&first| self.name(first).split_once('#')) {
            None => text,
            Some(None) => format!("{} = {text}", self.names(&op.results)),
            Some(Some((group, _))) => format!("{group}:{} = {text}", op.results.len()),
        }
    }

    /// The operations and the terminator, indented.
    fn lines(&mut self, block: &Block, terminator: String) -> String {
        let ops: Vec<String> = block.ops.iter().map(|op| self.op(op)).chain([terminator]).collect();
        ops.iter().flat_map(|op| op.lines()).map(|line| format!("  {line}\n")).collect()
    }
}
