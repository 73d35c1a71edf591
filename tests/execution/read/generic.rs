//! The generic form of each operation.

use super::custom::{COMPARES, CONSTANTS, find};
use super::structured::is_nest;
use super::{Read, Reader, Unnamed};
use crate::program::{
    Applied, Basis, Block, Flag, INTEGER_OPS, Kind, Map, Op, PREDICATES, SHARED_BOUNDS,
    STATIC_BOUNDS, ShapedOp, Type, Value,
};

/// The attributes that are not read yet, each with the position of the token after its name.
pub type Attributes<'a> = Vec<(&'a str, usize)>;

impl<'a> Reader<'a> {
    pub(super) fn generic_function(&mut self) -> Read<Block> {
        self.tokens.expect("( )")?;
        let attributes = &mut self.attributes()?;
        let name = self.required(attributes, "sym_name", |reader| Ok(reader.tokens.word()))?;
        self.function.name = name.trim_matches('"').into();
        self.tokens.expect("(")?;
        let body = self.region(Vec::new())?;
        self.tokens.expect(")")?;
        self.launch()?;
        self.tokens.expect(": ( ) -> ( )").map(|()| body)
    }

    pub(super) fn generic(&mut self, name: &str) -> Read<Unnamed> {
        let operands = self.list("()", Self::value)?;
        if name.starts_with("cf.") {
            return self.generic_jump(operands);
        }
        let has_properties = self.tokens.peek() == "<";
        let mut attributes = if has_properties { self.attributes()? } else { Vec::new() };
        let mut regions = Vec::new();
        if self.tokens.peek() == "(" {
            regions = self.list("()", |reader| reader.region(Vec::new()))?;
        }
        let (range, types) = (self.declared_range()?, self.signature(&operands)?);
        let kind = match ShapedOp::named(name) {
            None if is_nest(name) => {
                let sizes = self.optional(&mut attributes, "operandSegmentSizes", Self::array)?;
                let inputs = sizes.map_or(2, |it| it[0] as usize);
                Kind::Structured(self.nest(name, inputs, &mut attributes)?)
            }
            Some(op) => {
                Kind::Shaped { op, lists: self.shaped_attributes(op, &operands, &mut attributes)? }
            }
            None => self.kind(name, &mut attributes, &types)?,
        };
        let mut op = Op { regions, range, ..Op::new(kind, operands) };
        self.move_operands_to_maps(&mut op, &mut attributes)?;
        self.expect_no_more(&attributes).map(|()| (op, types))
    }

    pub(super) fn expect_no_more(&self, attributes: &Attributes<'a>) -> Read<()> {
        match attributes.first() {
            Some((name, _)) => self.tokens.fail(&format!("the attribute `{name}` is not modelled")),
            None => Ok(()),
        }
    }

    pub(super) fn attributes(&mut self) -> Read<Attributes<'a>> {
        let is_properties = self.tokens.take("<");
        if self.tokens.peek() != "{" {
            return Ok(Vec::new());
        }
        let attributes = self.list("{}", |reader| {
            let attribute = (reader.tokens.word(), reader.tokens.at);
            while !matches!(reader.tokens.peek(), "," | "}") {
                reader.tokens.skip()?;
            }
            Ok(attribute)
        })?;
        if is_properties {
            self.tokens.expect(">")?;
        }
        Ok(attributes)
    }

    /// Takes an attribute out of the list, and reads its value.
    pub(super) fn optional<T>(
        &mut self,
        attributes: &mut Attributes<'a>,
        name: &str,
        read: impl FnOnce(&mut Self) -> Read<T>,
    ) -> Read<Option<T>> {
        let Some(found) = attributes.iter().position(|it| it.0 == name) else { return Ok(None) };
        let resume = std::mem::replace(&mut self.tokens.at, attributes.remove(found).1);
        self.tokens.take("=");
        let value = read(self)?;
        self.tokens.at = resume;
        Ok(Some(value))
    }

    pub(super) fn required<T>(
        &mut self,
        attributes: &mut Attributes<'a>,
        name: &str,
        read: impl FnOnce(&mut Self) -> Read<T>,
    ) -> Read<T> {
        let value = self.optional(attributes, name, read)?;
        value.map_or_else(|| self.tokens.fail(&format!("`{name}` is missing")), Ok)
    }

    fn is_set(&mut self, attributes: &mut Attributes<'a>, name: &str) -> Read<bool> {
        Ok(self.optional(attributes, name, |it| Ok(!it.tokens.take("false")))? == Some(true))
    }

    pub(super) fn array(&mut self) -> Read<Vec<i128>> {
        self.tokens.expect("array <")?;
        self.ty()?;
        self.list(":>", |reader| reader.tokens.number())
    }

    fn number_list(&mut self) -> Read<Vec<i128>> {
        self.list("[]", |reader| reader.tokens.number())
    }

    /// Gives each bound of `affine.parallel` its results of the map that it shares with the others.
    fn split_bounds(&mut self, op: &mut Op, attributes: &mut Attributes<'a>) -> Read<()> {
        for [map, groups] in SHARED_BOUNDS {
            let mut map = self.required(attributes, map, Self::map)?;
            let sizes = self.required(attributes, groups, |reader| {
                reader.tokens.expect("dense <")?;
                reader.number_list()
            })?;
            let operands: Vec<Value> = op.operands.drain(..map.dimensions + map.symbols).collect();
            for size in sizes {
                let results = map.results.drain(..size as usize).collect();
                let map = Map { results, ..map.clone() };
                op.maps.push(Applied { map, operands: operands.clone(), is_alias: false });
            }
        }
        Ok(())
    }

    fn numbers(&mut self, attributes: &mut Attributes<'a>, name: &str) -> Read<Basis> {
        let sizes = self.required(attributes, name, Self::array)?;
        Ok(sizes.into_iter().map(|size| (size != i128::from(i64::MIN)).then_some(size)).collect())
    }

    fn flags(&mut self, attributes: &mut Attributes<'a>) -> Read<Vec<Flag>> {
        let overflow = self.optional(attributes, "overflowFlags", |reader| {
            if reader.tokens.take("#arith.overflow") {
                return reader.overflow_flags();
            }
            let mask = reader.tokens.number()?;
            Ok([Flag::Nsw, Flag::Nuw].into_iter().filter(|&it| mask >> it as u8 & 1 == 1).collect())
        })?;
        let mut flags = overflow.unwrap_or_default();
        for flag in Flag::ALL {
            if let Some(name) = flag.attribute()
                && self.is_set(attributes, name)?
            {
                flags.push(flag);
            }
        }
        Ok(flags)
    }

    fn kind(&mut self, name: &str, attributes: &mut Attributes<'a>, types: &[Type]) -> Read<Kind> {
        if let Some(name) = find(&CONSTANTS, name) {
            return match self.required(attributes, "value", Self::literal)? {
                (value, ty) if types == [ty] => Ok(Kind::Constant { name, value }),
                _ => self.tokens.fail("a constant of another type"),
            };
        }
        if let Some(name) = find(&COMPARES, name) {
            let predicate = match name {
                "index.cmp" => self.required(attributes, "pred", |reader| {
                    reader.tokens.expect("#index < cmp_predicate")?;
                    reader.predicate()
                })?,
                _ => PREDICATES[self.required(attributes, "predicate", Self::literal)?.0 as usize],
            };
            return Ok(Kind::Compare { name, predicate });
        }
        if let Some(op) = INTEGER_OPS.iter().find(|op| op.name == name) {
            return Ok(Kind::Integer { op, flags: self.flags(attributes)? });
        }
        Ok(match name {
            "affine.apply" => Kind::Apply,
            "affine.min" => Kind::Min,
            "affine.max" => Kind::Max,
            "affine.load" => Kind::Load,
            "affine.store" => Kind::Store,
            "affine.linearize_index" => {
                self.required(attributes, "operandSegmentSizes", Self::array)?;
                let is_disjoint = self.is_set(attributes, "disjoint")?;
                Kind::Linearize { basis: self.numbers(attributes, "static_basis")?, is_disjoint }
            }
            "affine.delinearize_index" => {
                Kind::Delinearize { basis: self.numbers(attributes, "static_basis")? }
            }
            "affine.for" => {
                Kind::AffineFor { step: self.required(attributes, "step", Self::literal)?.0 }
            }
            "affine.if" => Kind::AffineIf,
            "affine.parallel" => {
                self.required(attributes, "reductions", |reader| reader.tokens.expect("[ ]"))?;
                Kind::AffineParallel {
                    steps: self.required(attributes, "steps", Self::number_list)?,
                }
            }
            "scf.for" => Kind::For { is_unsigned: self.is_set(attributes, "unsignedCmp")? },
            "scf.forall" | "scf.parallel" => {
                let sizes = self.required(attributes, "operandSegmentSizes", Self::array)?;
                let (is_forall, mut bounds) =
                    (name == "scf.forall", [0, 1, 2].map(|at| vec![None; sizes[at] as usize]));
                for (name, list) in STATIC_BOUNDS.iter().zip(&mut bounds).filter(|_| is_forall) {
                    *list = self.numbers(attributes, name)?;
                }
                Kind::Parallel { is_forall, bounds }
            }
            "scf.forall.in_parallel" => Kind::InParallel,
            "gpu.launch" => {
                self.required(attributes, "operandSegmentSizes", Self::array)?;
                Kind::Launch
            }
            "scf.while" => Kind::While,
            "xla.loop" => Kind::IndexingLoop,
            "vector.mask" => Kind::Masked,
            "scf.if" => Kind::If,
            "scf.execute_region" => Kind::Execute,
            "vector.print" => Kind::Print,
            _ => return self.tokens.fail("an unknown operation"),
        })
    }

    fn move_operands_to_maps(&mut self, op: &mut Op, attributes: &mut Attributes<'a>) -> Read<()> {
        let mapped: Vec<(&str, Vec<Value>)> = match op.kind {
            Kind::Apply | Kind::Min | Kind::Max => vec![("map", op.operands.split_off(0))],
            Kind::Load => vec![("map", op.operands.split_off(1))],
            Kind::Store => vec![("map", op.operands.split_off(2))],
            Kind::AffineIf => vec![("condition", op.operands.split_off(0))],
            Kind::AffineParallel { .. } => return self.split_bounds(op, attributes),
            Kind::IndexingLoop => {
                self.required(attributes, "operandSegmentSizes", Self::array)?;
                vec![("indexing_map_attr", vec![op.operands.remove(0)])]
            }
            Kind::AffineFor { .. } => {
                let sizes = self.required(attributes, "operandSegmentSizes", Self::array)?;
                if sizes.iter().sum::<i128>() != op.operands.len() as i128 {
                    return self.tokens.fail("the segments do not add up");
                }
                let bounds = ["lowerBoundMap", "upperBoundMap"].into_iter().zip(sizes);
                bounds
                    .map(|(name, size)| (name, op.operands.drain(..size as usize).collect()))
                    .collect()
            }
            _ => Vec::new(),
        };
        for (name, operands) in mapped {
            let map = self.required(attributes, name, Self::map)?;
            op.maps.push(Applied { map, operands, is_alias: false });
        }
        Ok(())
    }
}
