//! Integer arithmetic in the `arith`, `index` and `llvm` dialects.

use super::cursor::{Cursor, Read, understood};
use super::{Arithmetic, Cast, Form, IntegerType};
use crate::mlir::syntax::{At, Kind};
use crate::prove::bits::{Flags, Pred};

/// The predicates by their number in the generic form.
const NUMBERED: [Pred; 10] = {
    use Pred::*;
    [Eq, Ne, Slt, Sle, Sgt, Sge, Ult, Ule, Ugt, Uge]
};

impl Cursor<'_> {
    fn integer_type(&self, at: At) -> Read<IntegerType> {
        understood(IntegerType::at(self.tree, at))
    }

    /// The type that ends the operation; in the `index` dialect none is written.
    fn final_type(&mut self) -> Read<IntegerType> {
        if self.is_in("index") {
            return self.finish(IntegerType::INDEX);
        }
        let at = self.colon_type()?;
        self.finish(self.integer_type(at)?)
    }

    /// A number, a truth value, or `dense<...>` of one.
    fn literal(&self, at: At) -> Read<i128> {
        let tree = self.tree;
        understood(match tree.word(at) {
            "true" => Some(1),
            "false" => Some(0),
            "dense" if !tree.is_word(at + 2, "dense") => return self.literal(at + 2),
            _ => tree.integer(at),
        })
    }

    pub(super) fn constant(&mut self) -> Read<Form> {
        if self.is_generic() {
            let value = self.literal(self.attribute("value")?.start)?;
            return Ok(Form::Constant { value, ty: self.integer_type(self.generic_type(None)?)? });
        }
        if self.is_in("llvm") {
            let attribute = self.group(b'(')?;
            let (value, ty) = (self.literal(attribute.start)?, self.final_type()?);
            // With another type in the attribute, the number is converted in between.
            let colon = self.tree.outermost(attribute).find(|&at| self.tree.is_mark(at, b':'));
            let inner = colon.and_then(|colon| IntegerType::at(self.tree, colon + 1));
            let is_kept = (0..=1).contains(&value) && colon.is_none()
                || inner.is_some_and(|inner| {
                    inner.width == ty.width
                        || value.unsigned_abs() >> (inner.width.bits(64) - 1) == 0
                });
            return understood(is_kept.then_some(Form::Constant { value, ty }));
        }
        self.take(Kind::Open(b'{'));
        if self.kind() == Kind::End {
            return self.fail("a value");
        }
        let value = self.literal(self.at)?;
        if self.take_word("true") || self.take_word("false") {
            return self.finish(Form::Constant { value, ty: IntegerType::BOOL });
        }
        self.take(Kind::Mark(b'-'));
        self.at += 1;
        self.take(Kind::Open(b'<'));
        // A bare number is an `i64`.
        understood((self.is_in("index") || self.kind() != Kind::End).then_some(()))?;
        Ok(Form::Constant { value, ty: self.final_type()? })
    }

    /// Takes the flags that stand here in the custom form.
    fn flags(&mut self) -> Flags {
        let mut flags = Flags::NONE;
        loop {
            if self.take_word("overflow") {
                let inside =
                    self.take(Kind::Open(b'<')).map_or(0..0, |open| self.tree.inside(open));
                flags = flags | self.wrap_flags(inside);
            } else if self.take_word("exact") {
                flags = flags | Flags::EXACT;
            } else if self.take_word("disjoint") {
                flags = flags | Flags::DISJOINT;
            } else if !self.take_word("nneg") {
                return flags;
            }
        }
    }

    fn wrap_flags(&self, tokens: std::ops::Range<At>) -> Flags {
        tokens.fold(Flags::NONE, |flags, at| match self.tree.word(at) {
            "nsw" => flags | Flags::NSW,
            "nuw" => flags | Flags::NUW,
            _ => flags,
        })
    }

    pub(super) fn binary(&mut self, op: Arithmetic) -> Read<Form> {
        let (flags, operands, ty) = if self.is_generic() {
            let flags = self.wrap_flags(self.attribute("overflowFlags").unwrap_or(0..0));
            (flags, self.exactly()?, self.integer_type(self.generic_type(None)?)?)
        } else {
            let before = self.flags();
            self.is_strict = self.kind() == Kind::Value;
            let operands = self.values()?;
            self.is_strict = false;
            (before | self.flags(), operands, self.final_type()?)
        };
        let allowed = if let Arithmetic::Plain(op) = op { op.flags() } else { Flags::NONE };
        understood(allowed.contains(flags).then_some(Form::Binary { op, flags, operands, ty }))
    }

    pub(super) fn compare(&mut self) -> Read<Form> {
        let tree = self.tree;
        let named = |word: &str| Pred::ALL.into_iter().find(|pred| pred.name() == word);
        if self.is_generic() {
            let pred = match self.attribute("predicate") {
                Ok(number) => {
                    tree.integer(number.start).and_then(|n| NUMBERED.get(n as usize).copied())
                }
                Err(_) => self.attribute("pred")?.find_map(|at| named(tree.word(at))),
            };
            let ty = self.integer_type(self.generic_type(Some(0))?)?;
            return Ok(Form::Compare { pred: understood(pred)?, operands: self.exactly()?, ty });
        }
        let word =
            self.take(Kind::String).map_or_else(|| self.expect(Kind::Word, "a predicate"), Ok)?;
        let pred = understood(named(tree.word(word).trim_matches('"')))?;
        let operands = if self.is_in("index") {
            understood(self.generic_operands()?.try_into().ok())?
        } else {
            self.is_strict = true;
            if self.is_in("arith") {
                self.expect(Kind::Mark(b','), "`,` and the operands")?;
            }
            self.values()?
        };
        Ok(Form::Compare { pred, operands, ty: self.final_type()? })
    }

    pub(super) fn cast(&mut self, op: Cast) -> Read<Form> {
        let (flags, [operand], from, to) = if self.is_generic() {
            (Flags::NONE, self.exactly()?, self.generic_type(Some(0))?, self.generic_type(None)?)
        } else {
            self.flags();
            let operand = self.values()?;
            let flags = self.flags();
            let from = self.colon_type()?;
            self.expect_word("`to`")?;
            let to = self.ty()?;
            self.finish((flags, operand, from, to))?
        };
        let flags = if self.tree.op_name(self.id).contains("trunc") { flags } else { Flags::NONE };
        Ok(Form::Cast {
            op,
            flags,
            operand,
            from: self.integer_type(from)?,
            to: self.integer_type(to)?,
        })
    }

    pub(super) fn select(&mut self) -> Read<Form> {
        if self.is_generic() {
            let ty = self.integer_type(self.generic_type(None)?)?;
            return Ok(Form::Select { operands: self.exactly()?, ty });
        }
        let operands = self.values()?;
        let mut ty = self.colon_type()?;
        if self.take(Kind::Mark(b',')).is_some() {
            ty = self.ty()?;
        }
        self.finish(Form::Select { operands, ty: self.integer_type(ty)? })
    }
}
