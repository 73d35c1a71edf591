//! The custom form of each operation.

use super::structured::is_nest;
use super::{Read, Reader, Unnamed};
use crate::program::{Applied, BOOL, Basis, Block, Expr, Flag, INTEGER_OPS, IntegerOp, Kind, Map};
use crate::program::{Meaning, Op, PREDICATES, ShapedOp, Type, Value};

pub const CONSTANTS: [&str; 4] =
    ["arith.constant", "index.constant", "index.bool.constant", "llvm.mlir.constant"];
pub const COMPARES: [&str; 3] = ["arith.cmpi", "index.cmp", "llvm.icmp"];

pub fn find(names: &[&'static str], name: &str) -> Option<&'static str> {
    names.iter().copied().find(|known| *known == name)
}

impl<'a> Reader<'a> {
    pub(super) fn custom_function(&mut self) -> Read<Block> {
        self.function.name = self.tokens.word().trim_start_matches('@').into();
        let parameters = self.parameters()?;
        if self.tokens.take("attributes") {
            self.launch()?;
        }
        self.region(parameters)
    }

    pub(super) fn custom(&mut self, name: &str) -> Read<Unnamed> {
        if let Some(name) = find(&CONSTANTS, name) {
            return self.constant(name);
        }
        if let Some(name) = find(&COMPARES, name) {
            return self.compare(name);
        }
        if let Some(op) = INTEGER_OPS.iter().find(|op| op.name == name) {
            return self.integer(op);
        }
        if let Some(op) = ShapedOp::named(name) {
            return self.shaped(op);
        }
        match name {
            "cf.br" | "cf.cond_br" => self.jump(name == "cf.cond_br"),
            "scf.execute_region" => self.branches(Op::new(Kind::Execute, Vec::new())),
            "scf.forall.in_parallel" => self.branches(Op::new(Kind::InParallel, Vec::new())),
            "scf.forall" | "scf.parallel" => self.parallel(name == "scf.forall"),
            "gpu.launch" => self.gpu_launch(),
            "affine.apply" => self.applied(Kind::Apply),
            "affine.min" => self.applied(Kind::Min),
            "affine.max" => self.applied(Kind::Max),
            "affine.load" => Ok((self.access(Kind::Load)?, vec![Type::Int(32)])),
            "affine.store" => Ok((self.access(Kind::Store)?, Vec::new())),
            "affine.linearize_index" => self.linearize(),
            "affine.delinearize_index" => self.delinearize(),
            "affine.for" => self.affine_for(),
            "affine.parallel" => self.affine_parallel(),
            _ if is_nest(name) => self.custom_nest(name),
            "scf.while" => self.scf_while(),
            "xla.loop" => self.indexing_loop(),
            "vector.mask" => self.masked(),
            "scf.for" => self.scf_for(),
            "affine.if" => {
                let (op, _) = self.applied(Kind::AffineIf)?;
                self.branches(op)
            }
            "scf.if" => {
                let condition = self.value()?;
                self.branches(Op::new(Kind::If, vec![condition]))
            }
            "vector.print" => {
                let (operands, ty) = (vec![self.value()?], self.colon_type()?);
                self.expect_types(&operands, &[ty])?;
                Ok((Op::new(Kind::Print, operands), Vec::new()))
            }
            _ => self.tokens.fail("an unknown operation"),
        }
    }

    /// `3 : i32`, `true`, or `dense<3> : vector<4xi32>`.
    pub(super) fn literal(&mut self) -> Read<(i128, Type)> {
        if self.tokens.take("dense") {
            let lanes = self.list("<>", |reader| reader.tokens.number())?;
            return Ok((lanes[0], self.colon_type()?));
        }
        let is_truth = matches!(self.tokens.peek(), "true" | "false");
        Ok((self.tokens.number()?, if is_truth { BOOL } else { self.colon_type()? }))
    }

    fn constant(&mut self, name: &'static str) -> Read<Unnamed> {
        let (value, ty) = match name {
            "index.constant" => (self.tokens.number()?, Type::Index),
            "llvm.mlir.constant" => {
                self.tokens.expect("(")?;
                let (value, ty) = self.literal()?;
                self.tokens.expect(&format!(") : {ty}"))?;
                (value, ty)
            }
            _ => self.literal()?,
        };
        Ok((Op::new(Kind::Constant { name, value }, Vec::new()), vec![ty]))
    }

    pub(super) fn predicate(&mut self) -> Read<&'static str> {
        let word = self.tokens.word().trim_matches('"');
        find(&PREDICATES, word).map_or_else(|| self.tokens.fail("an unknown predicate"), Ok)
    }

    fn compare(&mut self, name: &'static str) -> Read<Unnamed> {
        let kind = Kind::Compare { name, predicate: self.predicate()? };
        if name == "index.cmp" {
            return Ok((Op::new(kind, self.list("()", Self::value)?), vec![BOOL]));
        }
        if name == "arith.cmpi" {
            self.tokens.expect(",")?;
        }
        let (operands, ty) = (self.commas(Self::value)?, self.colon_type()?);
        self.expect_types(&operands, &[ty, ty])?;
        Ok((Op::new(kind, operands), vec![ty.with(BOOL)]))
    }

    fn flag(&mut self) -> Option<Flag> {
        Flag::ALL.into_iter().find(|flag| self.tokens.take(flag.word()))
    }

    /// `<nsw, nuw>`
    pub(super) fn overflow_flags(&mut self) -> Read<Vec<Flag>> {
        let flags = self.list("<>", |reader| match reader.flag() {
            None => reader.tokens.expect("none").map(|()| None),
            flag => Ok(flag),
        })?;
        Ok(flags.into_iter().flatten().collect())
    }

    fn integer(&mut self, op: &'static IntegerOp) -> Read<Unnamed> {
        if op.name.starts_with("llvm.intr.") {
            let operands = self.list("()", Self::value)?;
            let types = self.signature(&operands)?;
            return Ok((Op::new(Kind::Integer { op, flags: Vec::new() }, operands), types));
        }
        let mut flags = Vec::from_iter(self.flag());
        let operands = self.commas(Self::value)?;
        flags.extend(self.flag());
        if self.tokens.take("overflow") {
            flags.extend(self.overflow_flags()?);
        }
        let ty = match op.meaning {
            Meaning::Binary(_) if op.name.starts_with("index.") => Type::Index,
            Meaning::Binary(_) => self.colon_type()?,
            Meaning::Select => {
                let first = self.colon_type()?;
                if self.tokens.take(",") { self.ty()? } else { first }
            }
            Meaning::Cast(_) => {
                let from = self.colon_type()?;
                self.expect_types(&operands, &[from])?;
                self.tokens.expect("to")?;
                self.ty()?
            }
        };
        Ok((Op::new(Kind::Integer { op, flags }, operands), vec![ty]))
    }

    fn applied(&mut self, kind: Kind) -> Read<Unnamed> {
        Ok((Op { maps: vec![self.application()?], ..Op::new(kind, Vec::new()) }, vec![Type::Index]))
    }

    fn access(&mut self, kind: Kind) -> Read<Op> {
        let (operands, maps) = (self.commas(Self::value)?, vec![self.subscripts()?]);
        self.colon_type()?;
        Ok(Op { maps, ..Op::new(kind, operands) })
    }

    /// A number, or a value, which it adds to `operands`.
    pub(super) fn size(&mut self, operands: &mut Vec<Value>) -> Read<Option<i128>> {
        if !self.tokens.peek().starts_with('%') {
            return self.tokens.number().map(Some);
        }
        operands.push(self.value()?);
        Ok(None)
    }

    fn basis(&mut self, operands: &mut Vec<Value>) -> Read<Basis> {
        self.list("()", |reader| reader.size(operands))
    }

    fn linearize(&mut self) -> Read<Unnamed> {
        let is_disjoint = self.tokens.take("disjoint");
        let mut operands = self.list("[]", Self::value)?;
        self.tokens.expect("by")?;
        let basis = self.basis(&mut operands)?;
        Ok((Op::new(Kind::Linearize { basis, is_disjoint }, operands), vec![self.colon_type()?]))
    }

    fn delinearize(&mut self) -> Read<Unnamed> {
        let mut operands = vec![self.value()?];
        self.tokens.expect("into")?;
        let basis = self.basis(&mut operands)?;
        self.tokens.expect(":")?;
        Ok((Op::new(Kind::Delinearize { basis }, operands), self.commas(Self::ty)?))
    }

    fn bound(&mut self, extreme: &str) -> Read<Applied> {
        let has_extreme = self.tokens.take(extreme);
        let (result, operands) = match self.tokens.peek().chars().next() {
            Some('%') => (Expr::Variable(0), vec![self.value()?]),
            Some('-' | '0'..='9') => (Expr::Number(self.tokens.number()?), Vec::new()),
            _ => {
                let applied = self.application()?;
                let is_complete = has_extreme || applied.map.results.len() == 1;
                return if is_complete {
                    Ok(applied)
                } else {
                    self.tokens.fail("no `min` or `max`")
                };
            }
        };
        let map = Map { symbols: operands.len(), results: vec![result], ..Map::default() };
        Ok(Applied { map, operands, is_alias: false })
    }

    fn affine_for(&mut self) -> Read<Unnamed> {
        let variable = self.tokens.word();
        self.tokens.expect("=")?;
        let lower = self.bound("max")?;
        self.tokens.expect("to")?;
        let maps = vec![lower, self.bound("min")?];
        let step = if self.tokens.take("step") { self.tokens.number()? } else { 1 };
        self.loop_body(Op { maps, ..Op::new(Kind::AffineFor { step }, Vec::new()) }, &[variable])
    }

    fn affine_parallel(&mut self) -> Read<Unnamed> {
        let (variables, mut maps) =
            (self.list("()", |reader| Ok(reader.tokens.word()))?, Vec::new());
        for (word, extreme) in [("=", "max"), ("to", "min")] {
            self.tokens.expect(word)?;
            maps.extend(self.list("()", |reader| {
                let brackets = reader.tokens.take(extreme).then_some("()");
                reader.over_values(brackets)
            })?);
        }
        self.tokens.expect("step")?;
        let steps = self.list("()", |reader| reader.tokens.number())?;
        self.loop_body(
            Op { maps, ..Op::new(Kind::AffineParallel { steps }, Vec::new()) },
            &variables,
        )
    }

    fn scf_for(&mut self) -> Read<Unnamed> {
        let mut op = Op::new(Kind::For { is_unsigned: self.tokens.take("unsigned") }, Vec::new());
        let variable = self.tokens.word();
        for word in ["=", "to", "step"] {
            self.tokens.expect(word)?;
            op.operands.push(self.value()?);
        }
        self.loop_body(op, &[variable])
    }

    fn parallel(&mut self, is_forall: bool) -> Read<Unnamed> {
        let variables = self.list("()", |reader| Ok(reader.tokens.word()))?;
        let mut bounds = [0, 0, 1].map(|it| vec![Some(it); variables.len()]);
        let mut operands = Vec::new();
        if self.tokens.take("in") {
            bounds[1] = self.basis(&mut operands)?;
        } else {
            for (word, list) in ["=", "to", "step"].into_iter().zip(&mut bounds) {
                self.tokens.expect(word)?;
                *list = self.basis(&mut operands)?;
            }
        }
        self.loop_body(Op::new(Kind::Parallel { is_forall, bounds }, operands), &variables)
    }

    fn gpu_launch(&mut self) -> Read<Unnamed> {
        let (mut op, mut ids, mut sizes) =
            (Op::new(Kind::Launch, Vec::new()), Vec::new(), Vec::new());
        for word in ["blocks", "threads"] {
            self.tokens.expect(word)?;
            ids.extend(self.list("()", |reader| Ok(reader.tokens.word()))?);
            self.tokens.expect("in")?;
            sizes.extend(self.initialized(&mut op)?);
        }
        self.loop_body(op, &[ids, sizes].concat())
    }

    fn scf_while(&mut self) -> Read<Unnamed> {
        let mut op = Op::new(Kind::While, Vec::new());
        let names = self.initialized(&mut op)?;
        let types = self.signature(&op.operands)?;
        op.regions.push(self.region(names.into_iter().zip(types.clone()).collect())?);
        self.tokens.expect("do")?;
        op.regions.push(self.region(Vec::new())?);
        Ok((op, types))
    }

    fn indexing_loop(&mut self) -> Read<Unnamed> {
        let operands = self.list("()", Self::value)?;
        let mut variables = self.list("[]", |reader| Ok(reader.tokens.word()))?;
        self.tokens.expect("->")?;
        variables.extend(self.list("()", |reader| Ok(reader.tokens.word()))?);
        self.tokens.expect("in")?;
        let maps = vec![Applied { map: self.map()?, operands, is_alias: false }];
        self.loop_body(Op { maps, ..Op::new(Kind::IndexingLoop, Vec::new()) }, &variables)
    }

    /// The operation inside has no names for its results.
    fn masked(&mut self) -> Read<Unnamed> {
        let mask = self.value()?;
        self.tokens.expect("{")?;
        let (line, name) = (self.tokens.line(), self.tokens.word());
        let (inner, inner_types) = self.custom(name)?;
        self.tokens.expect("}")?;
        let ty = self.colon_type()?;
        self.expect_types(&[mask], &[ty])?;
        let results: Vec<Value> = inner_types
            .into_iter()
            .map(|ty| self.function.define(format!("%masked{line}"), ty))
            .collect();
        let ops = vec![Op { line, results: results.clone(), ..inner }];
        let regions = vec![Block { ops, yielded: results, ..Block::default() }];
        Ok((Op { regions, ..Op::new(Kind::Masked, vec![mask]) }, self.result_types()?))
    }

    /// Of `(%a = %x, %b = %y)` it gives the new names, and adds the others to the operands.
    fn initialized(&mut self, op: &mut Op) -> Read<Vec<&'a str>> {
        self.list("()", |reader| {
            let name = reader.tokens.word();
            reader.tokens.expect("=")?;
            op.operands.push(reader.value()?);
            Ok(name)
        })
    }

    fn loop_body(&mut self, mut op: Op, variables: &[&'a str]) -> Read<Unnamed> {
        let carries = self.tokens.take("iter_args") || self.tokens.take("shared_outs");
        let names = if carries { self.initialized(&mut op)? } else { Vec::new() };
        let types = self.result_types()?;
        let ty = if self.tokens.take(":") { self.ty()? } else { Type::Index };
        let arguments =
            variables.iter().map(|&it| (it, ty)).chain(names.into_iter().zip(types.clone()));
        op.regions.push(self.region(arguments.collect())?);
        Ok((op, types))
    }

    fn branches(&mut self, mut op: Op) -> Read<Unnamed> {
        let types = self.result_types()?;
        op.regions.push(self.region(Vec::new())?);
        if self.tokens.take("else") {
            op.regions.push(self.region(Vec::new())?);
        }
        Ok((op, types))
    }
}
