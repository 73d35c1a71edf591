//! The generic form of each operation.

use super::{Printer, commas, literal};
use crate::program::{Basis, Block, Flag, Kind, Op, PREDICATES, Value, dynamic_sizes};

fn static_basis(basis: &Basis) -> String {
    let sizes = basis.iter().map(|size| size.unwrap_or(i64::MIN.into()));
    format!("static_basis = array<i64: {}>", commas(sizes))
}

fn segments(sizes: &[usize]) -> String {
    format!("operandSegmentSizes = array<i32: {}>", commas(sizes))
}

fn flag_attributes(dialect: &str, allowed: &[Flag], flags: &[Flag]) -> Vec<String> {
    if !allowed.contains(&Flag::Nsw) {
        return flags.iter().filter_map(|flag| flag.attribute()).map(String::from).collect();
    }
    let value = match (dialect, flags) {
        ("llvm", _) => format!("{} : i32", flags.iter().map(|&flag| 1 << flag as u8).sum::<u8>()),
        (_, []) => "#arith.overflow<none>".into(),
        _ => format!("#arith.overflow<{}>", commas(flags.iter().map(|flag| flag.word()))),
    };
    vec![format!("overflowFlags = {value}")]
}

impl Printer<'_> {
    pub(super) fn generic_function(&mut self) -> String {
        let (name, body) = (&self.function.name, &self.function.body);
        let (types, region) =
            (self.types(&body.arguments), self.generic_region(body, "func.return"));
        let attributes = format!("function_type = ({types}) -> (), sym_name = \"{name}\"");
        format!("\"func.func\"() <{{{attributes}}}> ({region}){} : () -> ()", self.launch(""))
    }

    pub(super) fn generic(&mut self, op: &Op) -> String {
        let mapped: Vec<Value> = op.maps.iter().flat_map(|it| it.operands.clone()).collect();
        let operands = match op.kind {
            Kind::AffineFor { .. } | Kind::IndexingLoop => [mapped, op.operands.clone()].concat(),
            _ => [op.operands.clone(), mapped].concat(),
        };
        let mut text = format!("\"{}\"({})", op.kind.name(), self.names(&operands));
        if let Kind::Jump { targets } = &op.kind {
            text += &format!("[{}]", commas(targets.iter().map(|it| format!("^b{}", it.block))));
        }
        let attributes = self.attributes(op);
        if !attributes.is_empty() {
            text += &format!(" <{{{}}}>", commas(attributes));
        }
        let region = |(position, block)| match (&op.kind, position) {
            (Kind::While, 0) => self.generic_region(block, "scf.condition"),
            (kind, _) => self.generic_region(block, &format!("{}.yield", kind.dialect())),
        };
        let mut regions: Vec<String> = op.regions.iter().enumerate().map(region).collect();
        if matches!(op.kind, Kind::If | Kind::AffineIf) {
            regions.resize(2, "{\n}".into());
        }
        if !regions.is_empty() {
            text += &format!(" ({})", commas(regions));
        }
        let results = match self.types(&op.results) {
            single if op.results.len() == 1 => single,
            several => format!("({several})"),
        };
        format!("{text} : ({}) -> {results}", self.types(&operands))
    }

    fn attributes(&mut self, op: &Op) -> Vec<String> {
        match &op.kind {
            Kind::Constant { value, .. } => {
                vec![format!("value = {}", literal(*value, self.function.ty(op.results[0])))]
            }
            Kind::Integer { op: integer, flags } => {
                flag_attributes(op.kind.dialect(), integer.flags, flags)
            }
            Kind::Compare { name: "index.cmp", predicate } => {
                vec![format!("pred = #index<cmp_predicate {predicate}>")]
            }
            Kind::Compare { predicate, .. } => {
                let number = PREDICATES.iter().position(|known| known == predicate).unwrap();
                vec![format!("predicate = {number} : i64")]
            }
            Kind::Apply | Kind::Min | Kind::Max | Kind::Load | Kind::Store => {
                vec![format!("map = {}", self.map(&op.maps[0]))]
            }
            Kind::Linearize { basis, is_disjoint } => vec![
                if *is_disjoint { "disjoint" } else { "disjoint = false" }.into(),
                segments(&[op.operands.len() - dynamic_sizes(basis), dynamic_sizes(basis)]),
                static_basis(basis),
            ],
            Kind::Delinearize { basis } => vec![static_basis(basis)],
            Kind::AffineFor { step } => vec![
                format!("lowerBoundMap = {}", self.map(&op.maps[0])),
                segments(&[
                    op.maps[0].operands.len(),
                    op.maps[1].operands.len(),
                    op.operands.len(),
                ]),
                format!("step = {step} : index"),
                format!("upperBoundMap = {}", self.map(&op.maps[1])),
            ],
            Kind::AffineIf => vec![format!("condition = {}", self.map(&op.maps[0]))],
            Kind::IndexingLoop => {
                vec![format!("indexing_map_attr = {}", self.map(&op.maps[0])), segments(&[1, 1])]
            }
            Kind::For { is_unsigned: true } => vec!["unsignedCmp".into()],
            Kind::Shaped { op: shaped, lists } => self.shaped_attributes(op, shaped, lists),
            Kind::Jump { targets } if targets.len() > 1 => {
                vec![segments(&[1, targets[0].arguments, targets[1].arguments])]
            }
            _ => Vec::new(),
        }
    }

    fn generic_region(&mut self, block: &Block, terminator: &str) -> String {
        let label = match &block.arguments[..] {
            [] => String::new(),
            arguments => format!("^bb0({}):\n", self.typed_names(arguments)),
        };
        let (names, types) = (self.names(&block.yielded), self.types(&block.yielded));
        let lines = self.lines(block, format!("\"{terminator}\"({names}) : ({types}) -> ()"));
        format!("{{\n{label}{lines}}}")
    }
}
