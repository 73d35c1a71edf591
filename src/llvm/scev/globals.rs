//! Constants. An address is a global plus an offset, and the first constant that is met with that
//! global stands for it in expressions.

use std::borrow::Cow;

use super::Evolution;
use super::expr::Expr;
use crate::llvm::constant::{Address, address, fold};
use crate::llvm::ir::ValueId;

impl Evolution<'_> {
    pub(super) fn of_constant(&self, value: ValueId, width: u32) -> Option<Expr> {
        let constant = self.function.constant(value)?;
        if !self.is_pointer(value) {
            let bits = constant.as_int().or_else(|| fold(&self.view.module, constant).as_int())?;
            return Some(Expr::int(width, bits as i128));
        }
        let Address { base, offset, .. } = self.address_of_constant(value)?;
        let Some(global) = base else { return Some(Expr::int(width, offset)) };
        let first = *self.globals.borrow_mut().entry(global).or_insert(value);
        Some(Expr::value(first, width).offset(offset))
    }

    pub(super) fn address_of_constant(&self, value: ValueId) -> Option<Address> {
        address(&self.view.module, self.function.constant(value)?)
    }

    /// What a value in an expression is called at `at`.
    pub(super) fn name(&self, value: ValueId, at: ValueId) -> Cow<'_, str> {
        let global = self.address_of_constant(value).and_then(|address| address.base);
        global.map_or_else(|| self.view.name_at(value, at), |name| name.to_string().into())
    }
}
