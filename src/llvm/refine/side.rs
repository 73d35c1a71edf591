//! One function of a pair, with what its text says beyond its instructions, read once.

use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::annotations::{self, Annotation, Promises};
use super::call_site::CallSite;
use super::effects::{Effects, Rights};
use super::{Modelled, Role};
use crate::llvm::ir::{BlockId, Opcode, ValueId};
use crate::llvm::view::{Unit, View, is_pure};
use crate::text::Span;

type Cache<Key, Value> = RefCell<FxHashMap<Key, Modelled<Value>>>;

pub struct Side<'a> {
    pub role: Role,
    pub view: View<'a>,
    pub parameters: Vec<Promises>,
    pub result: Promises,
    pub never_returns: bool,
    pub effects: Effects,
    /// What else its header says.
    pub annotations: Vec<Annotation>,
    pub has_allocas: bool,
    attachments: Cache<ValueId, Vec<Annotation>>,
    call_sites: Cache<ValueId, Rc<CallSite>>,
    globals: Cache<String, String>,
}

fn cached<Key: Eq + Hash, Value: Clone>(
    cache: &Cache<Key, Value>,
    key: Key,
    compute: impl FnOnce() -> Modelled<Value>,
) -> Modelled<Value> {
    cache.borrow_mut().entry(key).or_insert_with(compute).clone()
}

/// Drops the promises that a function without calls keeps on any input, as its opcodes show.
fn drop_evident(annotations: &mut Vec<Annotation>, view: &View<'_>) {
    let function = view.function;
    let mut used = Rights::NONE;
    for id in function.instructions() {
        match function[id].opcode {
            Opcode::Load => used.reads = true,
            Opcode::Store => used.writes = true,
            Opcode::Call if !is_pure(function, id) => return,
            _ => {}
        }
    }
    let (effects, all) = (Effects::of(annotations), annotations.clone());
    let is_allowed = effects != Effects::ALL && effects.arguments & effects.other & used == used;
    annotations.retain(|it| match it.name() {
        "nounwind" | "nofree" | "nosync" | "norecurse" | "nocallback" => false,
        "willreturn" | "mustprogress" => view.flow.loops.ids().len() > 0,
        "memory" => {
            !is_allowed || used != Rights::NONE && it.groups().any(|it| it.contains(&"errnomem"))
        }
        "readnone" | "readonly" | "writeonly" => Rights::at(&all, it.position) & used != used,
        _ => true,
    });
}

impl<'a> Side<'a> {
    pub fn new(role: Role, unit: &'a Unit, view: View<'a>) -> Modelled<Self> {
        let mut annotations = annotations::of_header(&view.module, &unit.item)?;
        let function = view.function;
        let mut take = |position| annotations::take_promises(&mut annotations, position);
        let result = take(1);
        let parameters = function.parameters().map(|id| take(id.index() + 2)).collect();
        let never_returns = annotations::has(&annotations, 0, "noreturn");
        annotations.retain(|it| it.name() != "noreturn");
        let effects = Effects::of(&annotations);
        if role == Role::Target {
            drop_evident(&mut annotations, &view);
        }
        Ok(Self {
            role,
            view,
            parameters,
            result,
            never_returns,
            effects,
            annotations,
            has_allocas: function.instructions().any(|id| function[id].opcode == Opcode::Alloca),
            attachments: RefCell::default(),
            call_sites: RefCell::default(),
            globals: RefCell::default(),
        })
    }

    pub fn is_header(&self, block: BlockId) -> bool {
        let flow = self.view.flow;
        flow.is_reachable(block)
            && flow.predecessors(block).iter().any(|&it| flow.dominates(block, it))
    }

    pub fn has_loops(&self) -> bool {
        self.view.flow.loops.ids().len() > 0
    }

    /// Whether its header has this attribute of the whole function.
    pub fn has(&self, attribute: &str) -> bool {
        annotations::has(&self.annotations, 0, attribute)
    }

    pub fn calls(&self) -> impl Iterator<Item = ValueId> {
        let function = self.view.function;
        function.instructions().filter(|&id| function[id].opcode == Opcode::Call)
    }

    pub fn annotations_in(&self, span: Span, position: usize) -> Modelled<Vec<Annotation>> {
        annotations::read(&self.view.module, &self.view.function.text, span, position)
    }

    /// The metadata of an instruction. That of a load or a call is on its result.
    pub fn attachments(&self, id: ValueId) -> Modelled<Vec<Annotation>> {
        let instruction = &self.view.function[id];
        if instruction.body.end == instruction.span.end {
            return Ok(Vec::new());
        }
        let position = usize::from(matches!(instruction.opcode, Opcode::Load | Opcode::Call));
        let span = Span::new(instruction.body.end, instruction.span.end);
        cached(&self.attachments, id, || self.annotations_in(span, position))
    }

    pub fn call_site(&self, id: ValueId) -> Modelled<Rc<CallSite>> {
        cached(&self.call_sites, id, || CallSite::read(self, id).map(Rc::new))
    }

    /// The name of a global, and its definition with all that it names.
    pub fn spell_global(&self, name: &str) -> Modelled<String> {
        cached(&self.globals, name.into(), || annotations::spell_variable(&self.view.module, name))
    }
}
