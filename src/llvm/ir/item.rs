use std::borrow::Cow;
use std::sync::Arc;

use super::{
    Attributes, Constant, ConstantSite, DataLayout, Function, FunctionType, Type, WrappedRange,
    name,
};
use crate::report::Finding;
use crate::text::Span;

/// The name under which an item announces the data layout.
pub const DATA_LAYOUT: &str = "target datalayout";
/// The same for the target triple.
pub const TRIPLE: &str = "target triple";
/// The same for the module flag that lets a definition be replaced unless it is `dso_local`.
pub const INTERPOSITION: &str = "!\"SemanticInterposition\"";
/// The same for a chunk that may leave out the rest of its module, such as the dump of a function.
pub const FRAGMENT: &str = "a fragment";

/// One top-level entity, with the comments before it.
#[derive(Debug)]
pub struct Item {
    pub text: Arc<str>,
    pub entity: Entity,
    /// From its first token to its last.
    pub span: Span,
    /// The module-level name that it defines; empty if there is none.
    pub name: Span,
    /// Its uses of module-level names, in order. The empty one follows a bare `comdat`.
    pub references: Box<[Span]>,
    /// Its compound constants, each after those inside it.
    pub constants: Box<[ConstantSite]>,
    pub block_addresses: Box<[BlockAddress]>,
    pub use_orders: Box<[UseOrder]>,
    pub has_typed_pointers: bool,
    pub has_errors: bool,
    /// Whether text that is not read may hold a `blockaddress` or a `uselistorder`, which a fix would
    /// leave stale.
    pub hides_dependents: bool,
    /// Its unknown words, and the errors that leave it readable, such as an odd alignment.
    pub remarks: Box<[Finding]>,
}

/// The names in a `blockaddress` or a `uselistorder_bb`.
#[derive(Clone, Copy, Debug)]
pub struct BlockAddress {
    pub function: Span,
    pub block: Span,
}

/// A `uselistorder` directive. It is valid only while its value keeps the number of its uses.
#[derive(Clone, Debug)]
pub struct UseOrder {
    pub span: Span,
    /// `None` if it is about a local name.
    pub constant: Option<Constant>,
}

#[derive(Debug)]
pub enum Entity {
    /// A variable, alias, or function, with a function's body.
    Global(Box<Global>, Option<Box<Function>>),
    /// `None` for an opaque type.
    Type(Option<Type>),
    AttributeGroup(Box<Attributes>),
    /// With the ranges that it holds, if it is a list of integer pairs.
    Metadata(Box<[WrappedRange]>),
    DataLayout(Arc<DataLayout>),
    /// A `target` line with an empty string, which undoes those before it.
    EmptyTarget,
    /// Anything else, and what cannot be read.
    Other,
}

/// A global variable, a function, an alias or an ifunc.
#[derive(Clone, Debug)]
pub struct Global {
    pub kind: GlobalKind,
    pub linkage: Linkage,
    pub unnamed_addr: UnnamedAddr,
    pub address_space: u32,
    /// What is stored there; `Unknown` for a function.
    pub value_type: Type,
    /// A variable's initializer, or what an alias stands for.
    pub initializer: Option<Constant>,
    /// In bytes; 0 if it is not written.
    pub align: u64,
    pub is_definition: bool,
    pub is_dso_local: bool,
    pub is_externally_initialized: bool,
    /// It has `!absolute_symbol`, so its address may be any number, zero too.
    pub is_absolute: bool,
}

#[derive(Clone, Debug)]
pub enum GlobalKind {
    Variable { is_constant: bool },
    Function(Signature),
    Alias,
    IFunc,
}

#[derive(Clone, Debug)]
pub struct Signature {
    pub result: Parameter,
    pub parameters: Vec<Parameter>,
    pub is_variadic: bool,
    pub attributes: Attributes,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub ty: Type,
    pub attributes: Attributes,
    /// Its type, attributes and name.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    External,
    /// `internal` or `private`.
    Local,
    /// `linkonce_odr`, `weak_odr` or `available_externally`: replaced only by an equivalent.
    Equivalent,
    /// `linkonce`, `weak` or `common`: another definition may take its place.
    Interposable,
    /// Its address may be null.
    ExternWeak,
    Appending,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnnamedAddr {
    No,
    Local,
    Global,
}

impl Item {
    /// Text that is no IR, such as a banner.
    pub fn without_entity(text: Arc<str>) -> Self {
        Self {
            text,
            entity: Entity::Other,
            span: Span::default(),
            name: Span::default(),
            references: Box::default(),
            constants: Box::default(),
            block_addresses: Box::default(),
            use_orders: Box::default(),
            has_typed_pointers: false,
            has_errors: false,
            hides_dependents: false,
            remarks: Box::default(),
        }
    }

    /// The one spelling of its name, or of one of its references.
    pub fn name_at(&self, span: Span) -> Cow<'_, str> {
        match name::canonical(&self.text[if span.is_empty() { self.name } else { span }]) {
            own if span.is_empty() && !own.is_empty() => format!("${}", &own[1..]).into(),
            name => name,
        }
    }

    pub fn global(&self) -> Option<&Global> {
        match &self.entity {
            Entity::Global(global, _) => Some(global),
            _ => None,
        }
    }

    pub fn function(&self) -> Option<&Function> {
        match &self.entity {
            Entity::Global(_, body) => body.as_deref(),
            _ => None,
        }
    }
}

impl Signature {
    pub fn ty(&self) -> Type {
        let parameters = self.parameters.iter().map(|parameter| parameter.ty.clone()).collect();
        let (result, is_variadic) = (self.result.ty.clone(), self.is_variadic);
        Type::Function(Arc::new(FunctionType { result, parameters, is_variadic }))
    }
}

impl Global {
    pub fn signature(&self) -> Option<&Signature> {
        match &self.kind {
            GlobalKind::Function(signature) => Some(signature),
            _ => None,
        }
    }

    /// Whether the linker may put something else in its place.
    pub fn is_interposable(&self) -> bool {
        matches!(self.linkage, Linkage::Interposable | Linkage::ExternWeak | Linkage::Appending)
    }

    /// Whether the linker may take another module's definition, if only an equivalent one. That one
    /// lies at another address than this module's.
    pub fn is_replaceable(&self) -> bool {
        !matches!(self.linkage, Linkage::External | Linkage::Local)
    }

    /// Whether it is an object or a function whose address differs from null.
    pub fn is_never_null(&self) -> bool {
        matches!(self.kind, GlobalKind::Variable { .. } | GlobalKind::Function(_))
            && self.linkage != Linkage::ExternWeak
            && self.address_space == 0
            && !self.is_absolute
    }

    /// What every load from it reads, if that never changes.
    pub fn constant_contents(&self) -> Option<&Constant> {
        let is_fixed = matches!(self.kind, GlobalKind::Variable { is_constant: true })
            && !self.is_interposable()
            && !self.is_externally_initialized;
        self.initializer.as_ref().filter(|_| is_fixed)
    }
}
