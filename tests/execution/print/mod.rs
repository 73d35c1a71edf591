//! Writes a program as MLIR text, in the custom or the generic form.

mod affine;
mod custom;
mod generic;
mod shaped;
mod structured;

use std::fmt;

use crate::program::{Applied, BOOL, Block, Function, Kind, Op, Storage, Type, Value};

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
        let size = |size: Option<i128>| size.map_or("?".into(), |it| it.to_string());
        let sizes: String = self.sizes().into_iter().map(|it| size(it) + "x").collect();
        match self {
            Self::Index => write!(out, "index"),
            Self::Int(bits) => write!(out, "i{bits}"),
            Self::Pointer => write!(out, "!tt.ptr<i32>"),
            Self::Vector { is_tensor: false, .. } => {
                write!(out, "vector<{sizes}{}>", self.element())
            }
            Self::Vector { .. } => write!(out, "tensor<{sizes}{}, #ttg.blocked>", self.element()),
            Self::Buffer { storage: Storage::Tensor, .. } => write!(out, "tensor<{sizes}i32>"),
            Self::Buffer { pitch, storage, .. } => {
                write!(out, "memref<{sizes}i32")?;
                if let Some(pitch) = pitch {
                    let strides = commas([size(*pitch), "1".into()].into_iter().take(self.rank()));
                    write!(out, ", strided<[{strides}], offset: ?>")?;
                }
                if *storage == Storage::FatBuffer {
                    write!(out, ", #amdgpu.address_space<fat_raw_buffer>")?;
                }
                write!(out, ">")
            }
        }
    }
}

fn commas(parts: impl IntoIterator<Item = impl ToString>) -> String {
    parts.into_iter().map(|part| part.to_string()).collect::<Vec<_>>().join(", ")
}

/// `3 : i32`, `true`, or `dense<3> : vector<4xi32>`.
fn literal(value: i128, ty: Type) -> String {
    let number = if ty.element() == BOOL { (value != 0).to_string() } else { value.to_string() };
    match ty {
        BOOL => number,
        Type::Vector { .. } => format!("dense<{number}> : {ty}"),
        _ => format!("{number} : {ty}"),
    }
}

fn declared_range(op: &Op) -> String {
    let text = |[least, greatest]: [i128; 2]| {
        format!(" {{xla.range = [{least} : index, {greatest} : index]}}")
    };
    op.range.map(text).unwrap_or_default()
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

    /// The function's attributes after `lead`, if it has any.
    fn launch(&self, lead: &str) -> String {
        let sizes = [("block", self.function.block_size), ("grid", self.function.grid_size)];
        let attribute = |(name, size): (&str, Option<i128>)| {
            Some(format!("gpu.known_{name}_size = array<i32: {}, 1, 1>", size?))
        };
        match commas(sizes.into_iter().filter_map(attribute)) {
            none if none.is_empty() => none,
            attributes => format!("{lead} {{{attributes}}}"),
        }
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
            Form::Custom => self.custom(op) + &declared_range(op),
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
        let indented =
            |text: String| text.lines().map(|line| format!("  {line}\n")).collect::<String>();
        let mut text = String::new();
        for op in &block.ops {
            if !matches!(op.kind, Kind::Blocks) {
                text += &indented(self.op(op));
                continue;
            }
            for (position, block) in op.regions.iter().enumerate() {
                text += &match (position, &block.arguments[..]) {
                    (0, _) => String::new(),
                    (_, []) => format!("^b{position}:\n"),
                    (_, arguments) => format!("^b{position}({}):\n", self.typed_names(arguments)),
                };
                text += &self.lines(block, String::new());
            }
        }
        text + &indented(terminator)
    }
}
