//! The text of two straight-line functions with the same parameters.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::llvm::ir::name::is_name_byte;
use crate::llvm::ir::{Opcode, Type};
use crate::llvm::rewrite::{Operation, intrinsic_name};

#[derive(Clone)]
pub struct Operand {
    pub ty: Type,
    pub text: String,
}

#[derive(Default)]
pub struct Functions {
    parameters: Vec<Operand>,
    declarations: BTreeSet<String>,
    /// The lines of each function. The last is being written.
    bodies: Vec<Vec<String>>,
    /// The names of the parameters and of the results in any body.
    taken: FxHashSet<String>,
    /// Of the last body: its names, and the result of each instruction by its text.
    local: FxHashSet<String>,
    results: FxHashMap<String, Operand>,
}

impl Operand {
    fn typed(&self) -> String {
        format!("{} {}", self.ty, self.text)
    }
}

fn typed(operands: &[Operand]) -> String {
    operands.iter().map(Operand::typed).collect::<Vec<_>>().join(", ")
}

/// A local name like `wanted`, which has a sigil, that is not `taken`. Numbers would have to be in order.
fn unused_name(wanted: &str, taken: impl Fn(&str) -> bool) -> String {
    let stem = match wanted.get(1..).unwrap_or_default() {
        bare if bare.is_empty() || !bare.bytes().all(is_name_byte) => "%v".into(),
        bare if bare.as_bytes()[0].is_ascii_digit() => format!("%v{bare}"),
        bare => format!("%{bare}"),
    };
    let mut names =
        std::iter::once(stem.clone()).chain((1..).map(|count| format!("{stem}.{count}")));
    names.find(|name| !taken(name)).unwrap_or_default()
}

impl Functions {
    pub fn begin_body(&mut self) {
        self.bodies.push(Vec::new());
        self.local.clear();
        self.results.clear();
    }

    pub fn parameter(&mut self, name: &str, ty: Type) -> Operand {
        let parameter = Operand { ty, text: unused_name(name, |it| self.taken.contains(it)) };
        self.taken.insert(parameter.text.clone());
        self.parameters.push(parameter.clone());
        parameter
    }

    fn line(&mut self, line: String) {
        self.bodies.last_mut().expect("a body is begun first").push(line);
    }

    /// Writes an instruction, unless the body has it already.
    pub fn instruction(&mut self, name: &str, ty: Type, text: String) -> Operand {
        // Each `freeze` makes its own choice.
        if let Some(known) = self.results.get(&text).filter(|_| !text.starts_with("freeze")) {
            return known.clone();
        }
        let is_parameter = |name: &str| self.parameters.iter().any(|it| it.text == name);
        let name = unused_name(name, |it| self.local.contains(it) || is_parameter(it));
        self.line(format!("{name} = {text}"));
        self.local.insert(name.clone());
        self.taken.insert(name.clone());
        let result = Operand { ty, text: name };
        self.results.insert(text, result.clone());
        result
    }

    /// Each of `flags` follows a space.
    pub fn operation(
        &mut self,
        name: &str,
        (operation, flags): (Operation, &str),
        ty: Type,
        operands: &[Operand],
    ) -> Operand {
        let first = &operands[0];
        let both = || format!("{}, {}", first.typed(), operands[1].text);
        let text = match operation {
            Operation::ICmp(pred) => format!("icmp{flags} {} {}", pred.name(), both()),
            Operation::Opcode(it) if it.is_binary() => format!("{}{flags} {}", it.word(), both()),
            Operation::Opcode(it) if it.is_cast() => {
                format!("{}{flags} {} to {ty}", it.word(), first.typed())
            }
            Operation::Opcode(it) => format!("{} {}", it.word(), typed(operands)),
            Operation::Intrinsic(it) => {
                self.call(&intrinsic_name(it, &ty, &first.ty), &ty, operands)
            }
            Operation::Overflows(it) => {
                let pair = first.ty.with_overflow_bit();
                let call = self.call(&intrinsic_name(it, &pair, &first.ty), &pair, operands);
                format!("extractvalue {}, 1", self.instruction("%checked", pair, call).typed())
            }
        };
        self.instruction(name, ty, text)
    }

    pub fn element_address(
        &mut self,
        name: &str,
        (flags, element): (&str, &str),
        operands: &[Operand; 2],
    ) -> Operand {
        let word = Opcode::GetElementPtr.word();
        let ty = Type::of_address(operands.iter().map(|operand| &operand.ty));
        self.instruction(name, ty, format!("{word}{flags} {element}, {}", typed(operands)))
    }

    pub fn assume(&mut self, condition: Operand, comment: &str) {
        let call = self.call("@llvm.assume", &Type::Void, &[condition]);
        self.line(format!("{call} ; {comment}"));
    }

    pub fn end_body(&mut self, result: &Operand) {
        self.line(format!("ret {}", result.typed()));
    }

    fn call(&mut self, callee: &str, result: &Type, arguments: &[Operand]) -> String {
        let types: Vec<_> = arguments.iter().map(|argument| argument.ty.to_string()).collect();
        self.declarations.insert(format!("declare {result} {callee}({})\n", types.join(", ")));
        format!("call {result} {callee}({})", typed(arguments))
    }

    pub fn has_pointers(&self) -> bool {
        self.parameters.iter().any(|it| it.ty.scalar().address_space().is_some())
    }

    /// `@src`, `@tgt` and the intrinsics that they call. The parameters are `noundef`, without
    /// which Alive2 runs out of time on some small pairs.
    pub fn text(&self, result: &Type) -> String {
        let parameter = |it: &Operand| format!("{} noundef {}", it.ty, it.text);
        let parameters = self.parameters.iter().map(parameter).collect::<Vec<_>>().join(", ");
        let function = |(name, body): (&str, &Vec<String>)| {
            format!("define {result} {name}({parameters}) {{\n  {}\n}}\n", body.join("\n  "))
        };
        let mut parts: Vec<_> =
            ["@src", "@tgt"].into_iter().zip(&self.bodies).map(function).collect();
        if !self.declarations.is_empty() {
            parts.push(self.declarations.iter().map(String::as_str).collect());
        }
        parts.join("\n")
    }
}
