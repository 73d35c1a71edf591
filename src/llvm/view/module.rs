use std::cell::{OnceCell, RefCell};
use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use super::sizes::Size;
use crate::language::{Context, limits};
use crate::llvm::Llvm;
use crate::llvm::ir::{
    Attribute, Attributes, DATA_LAYOUT, DataLayout, Entity, Global, INTERPOSITION, PointerLayout,
    TRIPLE, Type, WrappedRange, allowing_null, giving_vscale,
};

/// The rest of the module, as one item sees it. What has a syntax error is not known.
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

    /// The default one if the module names none. `None` if it names one that is not understood, or
    /// only a triple, from which LLVM's tools take the layout.
    pub fn layout(&self) -> Option<&DataLayout> {
        static DEFAULT: LazyLock<Arc<DataLayout>> = LazyLock::new(Arc::default);
        let layout = self.layout.get_or_init(|| match self.entity(DATA_LAYOUT) {
            Some(Entity::DataLayout(layout)) => Some(Arc::clone(layout)),
            Some(_) => None,
            None => self.entity(TRIPLE).is_none().then(|| Arc::clone(&DEFAULT)),
        });
        layout.as_deref()
    }

    /// Whether some answer so far has rested on the data layout, and the module names none.
    pub fn has_used_default_layout(&self) -> bool {
        self.layout.get().is_some_and(Option::is_some) && self.entity(DATA_LAYOUT).is_none()
    }

    /// Of a pointer type, or of the lanes of a vector of pointers.
    pub fn pointer(&self, ty: &Type) -> Option<PointerLayout> {
        let space = ty.scalar().address_space().filter(|&it| it != Type::SYMBOLIC_SPACE)?;
        Some(self.layout()?.pointer(space))
    }

    /// What a named type stands for; any other type itself. `None` if it is opaque or undefined.
    pub fn resolve<'t>(&self, mut ty: &'t Type) -> Option<&'t Type>
    where
        'a: 't,
    {
        for _ in 0..limits::NESTING {
            let Type::Named(name) = ty else { return Some(ty) };
            let Entity::Type(body) = self.entity(name)? else { return None };
            ty = body.as_ref()?;
        }
        None
    }

    /// A variable, function or alias, by its name with `@`. `None` also for a definition that a
    /// module flag lets the dynamic linker replace.
    pub fn global(&self, name: &str) -> Option<&'a Global> {
        let global = self.context.lookup(name)?.item.item.global()?;
        let is_exposed = global.is_definition && !global.is_dso_local;
        (!is_exposed || self.entity(INTERPOSITION).is_none()).then_some(global)
    }

    /// Whether a function with these attributes may have `null_pointer_is_valid`. Groups of one
    /// number add up, and one that cannot be read may hold anything.
    pub fn may_allow_null(&self, attributes: &Attributes) -> bool {
        let may_allow = |number: &u32| {
            let name = format!("#{number}");
            match self.entity(&name) {
                Some(Entity::AttributeGroup(_)) => self.entity(&allowing_null(&name)).is_some(),
                _ => !self.context.is_undefined(&name),
            }
        };
        attributes.has(Attribute::NullPointerIsValid) || attributes.groups.iter().any(may_allow)
    }

    /// Of several, LLVM takes the last.
    pub fn vscale_range(&self, attributes: &Attributes) -> (u32, u32) {
        let mut groups = attributes.groups.iter().rev();
        match groups.find_map(|number| self.entity(&giving_vscale(&format!("#{number}")))) {
            Some(Entity::AttributeGroup(group)) => group.vscale_range,
            Some(_) => (0, 0),
            None => attributes.vscale_range,
        }
    }

    /// `attributes` with the groups that it names merged in.
    pub fn with_groups(&self, attributes: &Attributes) -> Attributes {
        let mut merged = attributes.clone();
        for number in std::mem::take(&mut merged.groups) {
            let first = self.context.first_definition(&format!("#{number}"));
            if let Some(Entity::AttributeGroup(group)) = first.map(|it| &it.item.item.entity) {
                merged.merge(group);
            }
        }
        merged
    }

    /// The ranges in metadata node `number`; empty if it is not a list of ranges.
    pub fn ranges(&self, number: u32) -> &'a [WrappedRange] {
        match self.entity(&format!("!{number}")) {
            Some(Entity::Metadata(ranges)) => ranges,
            _ => &[],
        }
    }
}
