//! Constant expressions: their values by the module's types and data layout.

use std::sync::Arc;

use super::ir::{Constant, ConstantKind};
use super::view::ModuleView;

/// Where a constant pointer points, unless it is poison.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    /// A global's name with `@`; `None` for an offset from null. An alias is not looked through.
    pub base: Option<Arc<str>>,
    /// In bytes, sign-extended from the index width.
    pub offset: i128,
    /// Whether every step on the way is `inbounds`.
    pub is_inbounds: bool,
}

/// The simplest constant that may stand for `constant`.
pub fn fold(_module: &ModuleView<'_>, constant: &Constant) -> Constant {
    constant.clone()
}

/// A scalar pointer as a global plus an offset.
pub fn address(_module: &ModuleView<'_>, constant: &Constant) -> Option<Address> {
    let ConstantKind::Global(name) = &constant.kind else { return None };
    Some(Address { base: Some(name.clone()), offset: 0, is_inbounds: true })
}

pub fn hover(_: &ModuleView<'_>, _: &super::ir::Item, _: u32) -> Option<crate::report::Hover> {
    None
}
