//! Writes a plan into one function's text.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::Layout;
use super::numbering::Renamed;
use super::plan::Plan;
use crate::llvm::ir::{Function, Intrinsic, Local, OperandPlace, Type, ValueId, name};
use crate::llvm::read::{Kind, Lexer};
use crate::llvm::rewrite::{Operation, Rewrite, Source, Step, intrinsic_name};
use crate::text::{Edit, Span};

/// LLVM cuts a local name at 1024 bytes, and a new name must still differ then.
const LONGEST_STEM: usize = 960;

/// LLVM's kinds of attached metadata that speak of the old operation, and may be invalid on another.
const TIED_METADATA: &str = "DIAssignID alias.scope align alloc_token callback callee_type callees \
    callsite captures dereferenceable dereferenceable_or_null fpmath heapallocsite invariant.group \
    invariant.load llvm.access.group llvm.loop llvm.mem.parallel_loop_access memprof mmra noalias \
    noalias.addrspace nofree nonnull nontemporal noundef prof range tbaa tbaa.struct unpredictable";

pub struct Writer<'a> {
    function: &'a Function,
    plan: &'a Plan<'a>,
    renamed: &'a Renamed,
    layout: Layout<'a>,
    /// One use of each value, for a function with typed pointers.
    uses: OnceCell<FxHashMap<ValueId, OperandPlace>>,
    taken: FxHashSet<String>,
    /// For each stem of a fresh name, how many have been tried.
    tried: FxHashMap<String, u32>,
    /// The name and the declaration of each intrinsic that is called anew.
    pub intrinsics: Vec<(String, String)>,
}

impl<'a> Writer<'a> {
    pub fn new(
        function: &'a Function,
        plan: &'a Plan<'a>,
        renamed: &'a Renamed,
        layout: Layout<'a>,
    ) -> Self {
        Self {
            function,
            plan,
            renamed,
            layout,
            uses: OnceCell::new(),
            taken: FxHashSet::default(),
            tried: FxHashMap::default(),
            intrinsics: Vec::new(),
        }
    }

    /// Some may lie inside others, which then count alone.
    pub fn edits(&mut self) -> Vec<Edit> {
        let function = self.function;
        let mut edits = Vec::new();
        for value in function.instructions() {
            if self.plan.removes(Local::Value(value)) {
                edits.push(self.layout.delete(function[value].span));
            } else if let Some(rewrite) = self.plan.rebuilt(value) {
                self.rebuild(rewrite, &mut edits);
            }
        }
        for (span, local) in function.uses() {
            edits.extend(match local {
                Local::Value(value)
                    if self.plan.substitute(value).is_some() || self.plan.removes(local) =>
                {
                    Some(Edit::replace(span, self.value(value)))
                }
                _ => self.renamed.edit(function, span, local),
            });
        }
        let definition =
            |local| self.renamed.edit(function, function.local_name(local).span, local);
        edits.extend(function.locals().filter_map(definition));
        edits
    }

    /// What a use of `value` becomes.
    fn value(&self, value: ValueId) -> String {
        match (self.plan.substitute(value), self.function.constant(value)) {
            (Some(source), _) => self.source(source, &[]),
            // Only metadata can still mention it.
            _ if self.plan.removes(Local::Value(value)) => "poison".into(),
            (_, Some(constant)) => match self.typed_use(value) {
                Some(place) => self.function.text[place.span].into(),
                None => constant.portable(self.function.has_splats).to_string(),
            },
            _ => match self.renamed.get(Local::Value(value)) {
                Some(name) => format!("%{name}"),
                None => self.function.name(value).into(),
            },
        }
    }

    fn source(&self, source: &Source, steps: &[String]) -> String {
        match source {
            Source::Value(value) => self.value(*value),
            Source::Constant(constant) => constant.portable(self.function.has_splats).to_string(),
            Source::Step(step) => steps[*step].clone(),
        }
    }

    /// With typed pointers, only the text knows a type.
    fn typed_use(&self, value: ValueId) -> Option<OperandPlace> {
        let function = Some(self.function).filter(|function| function.has_typed_pointers)?;
        let uses = function.operands.iter().copied().zip(function.operand_places.iter().copied());
        let typed = || uses.filter(|(_, place)| !place.ty.is_empty()).collect();
        self.uses.get_or_init(typed).get(&value).copied()
    }

    fn operand_type(&self, rewrite: &Rewrite, step: &Step, position: usize) -> String {
        let ty = rewrite.ty(self.function, &step.operands[position]);
        let written = step.operands.iter().find_map(|source| match source {
            Source::Value(value) if self.function.ty(*value) == ty => {
                self.typed_use(*value).filter(|_| self.function.constant(*value).is_none())
            }
            _ => None,
        });
        written.map_or_else(|| ty.to_string(), |place| self.function.text[place.ty].into())
    }

    fn rebuild(&mut self, rewrite: &Rewrite, edits: &mut Vec<Edit>) {
        let (function, layout) = (self.function, self.layout);
        let target = &function[rewrite.target];
        let mut location = "";
        for (kind, span) in attachments(&function.text, Span::new(target.body.end, target.span.end))
        {
            let kind = name::unescaped(kind.trim_start_matches('!'));
            if kind == "dbg" {
                location = &function.text[span];
            } else if TIED_METADATA.split(' ').any(|tied| tied == kind) {
                edits.push(layout.replace(span, String::new()));
            }
        }
        let (earlier, last) = self.instructions(rewrite);
        let (at, separator) = (target.span.start, layout.separator(target.span.start));
        edits.extend(
            earlier.iter().map(|line| Edit::insert(at, format!("{line}{location}{separator}"))),
        );
        edits.push(layout.replace(target.body, last));
    }

    /// The instructions before the target, and what the target becomes.
    pub fn instructions(&mut self, rewrite: &Rewrite) -> (Vec<String>, String) {
        let (mut lines, mut names) = (Vec::new(), Vec::new());
        let Some((last, earlier)) = rewrite.steps.split_last() else {
            return (lines, self.source(&rewrite.result, &[]));
        };
        for step in earlier {
            let name = self.fresh_name(rewrite.target, step.operation);
            let text = self.step(rewrite, step, &names, &mut lines);
            lines.push(format!("{name} = {text}"));
            names.push(name);
        }
        let last = self.step(rewrite, last, &names, &mut lines);
        (lines, last)
    }

    /// Adds to `lines` what must come before the step.
    fn step(
        &mut self,
        rewrite: &Rewrite,
        step: &Step,
        names: &[String],
        lines: &mut Vec<String>,
    ) -> String {
        let positions = 0..step.operands.len();
        let types: Vec<_> = positions.map(|at| self.operand_type(rewrite, step, at)).collect();
        let values: Vec<_> = step.operands.iter().map(|it| self.source(it, names)).collect();
        let typed: Vec<_> =
            types.iter().zip(&values).map(|(ty, it)| format!("{ty} {it}")).collect();
        let (typed, values, ty) = (typed.join(", "), values.join(", "), &step.ty);
        let first = rewrite.ty(self.function, &step.operands[0]);
        let flags = step.flags;
        match step.operation {
            Operation::ICmp(pred) => {
                format!("icmp{} {} {} {values}", flags, pred.name(), types[0])
            }
            Operation::Opcode(it) if it.is_binary() => {
                format!("{}{} {ty} {values}", it.word(), flags)
            }
            Operation::Opcode(it) if it.is_cast() => {
                format!("{}{} {typed} to {ty}", it.word(), flags)
            }
            Operation::Opcode(it) => format!("{} {typed}", it.word()),
            Operation::Intrinsic(intrinsic) => self.call(intrinsic, ty, first, &types, &typed),
            Operation::Overflows(intrinsic) => {
                let (name, pair) =
                    (self.fresh_name(rewrite.target, step.operation), first.with_overflow_bit());
                lines.push(format!(
                    "{name} = {}",
                    self.call(intrinsic, &pair, first, &types, &typed)
                ));
                format!("extractvalue {pair} {name}, 1")
            }
        }
    }

    fn call(
        &mut self,
        intrinsic: Intrinsic,
        result: &Type,
        first: &Type,
        types: &[String],
        arguments: &str,
    ) -> String {
        let name = intrinsic_name(intrinsic, result, first);
        let call = format!("call {result} {name}({arguments})");
        let declaration = format!("declare {result} {name}({})", types.join(", "));
        self.intrinsics.push((name, declaration));
        call
    }

    /// `%c.and` for an `and` that `%c` needs.
    fn fresh_name(&mut self, target: ValueId, operation: Operation) -> String {
        let function = self.function;
        if self.tried.is_empty() {
            let bare =
                |local| function.text[function.local_name(local).span].trim_start_matches('%');
            self.taken =
                function.locals().map(|it| name::canonical_bare(bare(it)).into()).collect();
        }
        let word = match operation {
            Operation::Opcode(opcode) => opcode.word(),
            Operation::ICmp(_) => "cmp",
            Operation::Overflows(_) => "checked",
            Operation::Intrinsic(intrinsic) => intrinsic.word(),
        };
        let owner = &function.name(target)[1..];
        let is_bare = !owner.starts_with(|first: char| first == '"' || first.is_ascii_digit());
        let stem = if is_bare && owner.len() <= LONGEST_STEM {
            format!("{owner}.{word}")
        } else {
            word.into()
        };
        let tried = self.tried.entry(stem.clone()).or_default();
        loop {
            let name = if *tried == 0 { stem.clone() } else { format!("{stem}{tried}") };
            *tried += 1;
            if self.taken.insert(name.clone()) {
                return format!("%{name}");
            }
        }
    }
}

/// The kind of each `, !kind !node` in `span`, with all its text.
fn attachments(text: &str, span: Span) -> Vec<(&str, Span)> {
    let mut lexer = Lexer::new(&text[..span.end as usize], span.start as usize);
    let (mut found, mut depth) = (Vec::<(&str, Span)>::new(), 0);
    loop {
        let token = lexer.token();
        match token.kind {
            Kind::End => return found,
            Kind::Sign(b',') if depth == 0 => found.push((&text[lexer.token().span], token.span)),
            Kind::Sign(b'(' | b'{') => depth += 1,
            Kind::Sign(b')' | b'}') => depth -= 1,
            _ => {}
        }
        if let Some((_, span)) = found.last_mut() {
            span.end = token.span.end;
        }
    }
}
