//! The rest of the module, as one item sees it.
//!
//! A name gives `None` if it has no definition, two of them, or one that cannot be read. Callers take
//! that as "nothing is known". That is sound for a promise, such as `!range` or a callee's
//! `willreturn`, since fewer promises allow more behaviours. Three things are defaults instead, which
//! a missing line could overturn, so they are taken only where the line is surely absent: the data
//! layout, the lack of semantic interposition, and what an attribute group does not say.

use std::cell::{OnceCell, RefCell};
use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use super::sizes::Size;
use crate::language::{Context, ENTANGLED};
use crate::llvm::Llvm;
use crate::llvm::ir::{
    Attribute, Attributes, DATA_LAYOUT, DataLayout, Entity, FRAGMENT, Global, INTERPOSITION,
    PointerLayout, TRIPLE, Type, UNKNOWN_NODE, WrappedRange,
};
use crate::prove::Cap;
use crate::text::limits;

const TYPE_ALIASES: Cap =
    Cap::new(limits::NESTING as usize, "named types that stand for each other");

pub struct ModuleView<'a> {
    pub context: &'a Context<'a, Llvm>,
    layout: OnceCell<Option<Arc<DataLayout>>>,
    pub(super) named_sizes: RefCell<FxHashMap<Arc<String>, Option<Size>>>,
}

impl<'a> ModuleView<'a> {
    pub fn new(context: &'a Context<'a, Llvm>) -> Self {
        Self { context, layout: OnceCell::new(), named_sizes: RefCell::default() }
    }

    fn entity(&self, name: &str) -> Option<&'a Entity> {
        Some(&self.context.lookup(name)?.item.item.entity)
    }

    /// What the last `target` line of this kind says, unless that is nothing.
    fn target(&self, name: &str) -> Option<&'a Entity> {
        self.entity(name).filter(|entity| !matches!(entity, Entity::EmptyTarget))
    }

    /// Whether the item is in a chunk that may leave out the rest of its module.
    pub(super) fn is_fragment(&self) -> bool {
        self.entity(FRAGMENT).is_some() || self.is_entangled()
    }

    /// Whether another chunk may add to the attribute groups, or overrule the `target` lines.
    pub(super) fn is_entangled(&self) -> bool {
        self.entity(ENTANGLED).is_some()
    }

    /// The default one if the module names none. `None` in a fragment, and if the module names one
    /// that is not understood, or only a triple, from which LLVM's tools take the layout.
    pub fn layout(&self) -> Option<&DataLayout> {
        static DEFAULT: LazyLock<Arc<DataLayout>> = LazyLock::new(Arc::default);
        let layout = self.layout.get_or_init(|| match self.target(DATA_LAYOUT) {
            _ if self.is_entangled() => None,
            Some(Entity::DataLayout(layout)) => Some(Arc::clone(layout)),
            Some(_) => None,
            None => {
                (self.target(TRIPLE).is_none() && !self.is_fragment()).then(|| Arc::clone(&DEFAULT))
            }
        });
        layout.as_deref()
    }

    /// The layout, unless LLVM's tools may disagree on what it says of `ty`.
    pub(super) fn layout_of(&self, ty: &Type) -> Option<&DataLayout> {
        self.layout().filter(|layout| !layout.leaves_open(ty) || self.target(TRIPLE).is_none())
    }

    /// Whether some answer so far has rested on the data layout, and the module names none.
    pub fn has_used_default_layout(&self) -> bool {
        self.layout.get().is_some_and(Option::is_some) && !self.names_layout()
    }

    pub(super) fn names_layout(&self) -> bool {
        self.target(DATA_LAYOUT).is_some()
    }

    /// Of a pointer type, or of the lanes of a vector of pointers.
    pub fn pointer(&self, ty: &Type) -> Option<PointerLayout> {
        let space = ty.scalar().address_space().filter(|&it| it != Type::SYMBOLIC_SPACE)?;
        Some(self.layout_of(ty.scalar())?.pointer(space))
    }

    /// What a named type stands for; any other type itself. `None` if it is opaque or undefined.
    pub fn resolve<'t>(&self, mut ty: &'t Type) -> Option<&'t Type>
    where
        'a: 't,
    {
        for _ in TYPE_ALIASES.take(0..) {
            let Type::Named(name) = ty else { return Some(ty) };
            let Entity::Type(body) = self.entity(name)? else { return None };
            ty = body.as_ref()?;
        }
        None
    }

    /// A variable, function or alias, by its name with `@`. `None` also for a definition that a
    /// module flag may let the dynamic linker replace.
    pub fn global(&self, name: &str) -> Option<&'a Global> {
        let global = self.context.lookup(name)?.item.item.global()?;
        let is_exposed = global.is_definition && !global.is_dso_local;
        let may_interpose = || self.entity(INTERPOSITION).is_some() || self.is_fragment();
        (!is_exposed || !may_interpose()).then_some(global)
    }

    /// Whether a function with these attributes may have `null_pointer_is_valid`.
    pub fn may_allow_null(&self, attributes: &Attributes) -> bool {
        self.with_groups(attributes).has(Attribute::NullPointerIsValid)
    }

    pub fn vscale_range(&self, attributes: &Attributes) -> (u32, u32) {
        self.with_groups(attributes).vscale_range
    }

    /// `attributes` with the groups that it names merged in. As in LLVM, the definitions of one
    /// number add up, the last `vscale_range` counts, and a group that is surely undefined is empty.
    pub fn with_groups(&self, attributes: &Attributes) -> Attributes {
        let mut merged = attributes.clone();
        for number in std::mem::take(&mut merged.groups) {
            let name = format!("#{number}");
            let mut is_defined = false;
            for definition in self.context.definitions(&name) {
                is_defined = true;
                match &definition.item.entity {
                    Entity::AttributeGroup(group) => add_group(&mut merged, group),
                    _ => add_unknown_group(&mut merged),
                }
            }
            if !is_defined && !self.context.is_undefined(&name) || self.is_entangled() {
                add_unknown_group(&mut merged);
            }
        }
        // One `memory(...)` replaces another, in an order that has changed between versions.
        let is_mixed = merged.has(Attribute::Memory) && merged.has(Attribute::OlderMemoryWord);
        if is_mixed || merged.has(Attribute::MayWrite) {
            merged.remove(Attribute::ReadNone);
            merged.remove(Attribute::ReadOnly);
        }
        if is_mixed || merged.has(Attribute::MayWriteElsewhere) {
            merged.remove(Attribute::WritesOnlyArguments);
        }
        merged
    }

    /// The ranges in metadata node `number`; empty if it is not a list of ranges.
    pub fn ranges(&self, number: u32) -> &'a [WrappedRange] {
        match self.entity(&format!("!{number}")) {
            Some(Entity::Metadata(ranges)) if number != UNKNOWN_NODE => ranges,
            _ => &[],
        }
    }
}

fn add_group(attributes: &mut Attributes, group: &Attributes) {
    attributes.merge(group);
    if group.vscale_range != (0, 0) {
        attributes.vscale_range = group.vscale_range;
    }
}

/// A group that is missing or cannot be read may hold anything that takes a promise back.
fn add_unknown_group(attributes: &mut Attributes) {
    attributes.add(Attribute::NullPointerIsValid);
    attributes.add(Attribute::MayWrite);
    attributes.add(Attribute::MayWriteElsewhere);
    attributes.add(Attribute::ReturnsTwice);
    attributes.vscale_range = (0, 0);
}
