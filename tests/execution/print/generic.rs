//! The generic form of each operation.

use super::{Printer, affine, commas, declared_range, literal};
use crate::program::{
    Applied, Basis, Block, Flag, Kind, Op, PREDICATES, SHARED_BOUNDS, STATIC_BOUNDS, Value,
    dynamic_sizes,
};

fn numbers(name: &str, basis: &Basis) -> String {
    let sizes = basis.iter().map(|size| size.unwrap_or(i64::MIN.into()));
    format!("{name} = array<i64: {}>", commas(sizes))
}

pub(super) fn segments(sizes: &[usize]) -> String {
    format!("operandSegmentSizes = array<i32: {}>", commas(sizes))
}

/// One map with the results of all these bounds, whose operands are symbols, and how many each has.
fn shared_bounds(bounds: &[Applied], [map, groups]: [&str; 2]) -> [String; 2] {
    let (mut results, mut count) = (Vec::new(), 0);
    for bound in bounds {
        let name = |position| format!("s{}", count + position);
        results.extend(bound.map.results.iter().map(|it| affine::expr(it, &name)));
        count += bound.operands.len();
    }
    let symbols = commas((0..count).map(|it| format!("s{it}")));
    let sizes = commas(bounds.iter().map(|it| it.map.results.len()));
    [
        format!("{map} = affine_map<()[{symbols}] -> ({})>", commas(results)),
        format!("{groups} = dense<[{sizes}]> : tensor<{}xi32>", bounds.len()),
    ]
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
            (self.types(&body.arguments), self.generic_region(body, Some("func.return".into())));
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
        let region = |(position, block)| self.generic_region(block, op.kind.terminator(position));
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
        format!("{text}{} : ({}) -> {results}", declared_range(op), self.types(&operands))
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
                numbers("static_basis", basis),
            ],
            Kind::Delinearize { basis } => vec![numbers("static_basis", basis)],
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
            Kind::AffineParallel { steps } => {
                let sides = op.maps.chunks(steps.len()).zip(SHARED_BOUNDS);
                let rest = ["reductions = []".into(), format!("steps = [{}]", commas(steps))];
                sides.flat_map(|(bounds, names)| shared_bounds(bounds, names)).chain(rest).collect()
            }
            Kind::Structured(nest) => self.nest_attributes(op, nest),
            Kind::IndexingLoop => {
                vec![format!("indexing_map_attr = {}", self.map(&op.maps[0])), segments(&[1, 1])]
            }
            Kind::Parallel { is_forall, bounds } => {
                let [lower, upper, steps] = bounds.each_ref().map(dynamic_sizes);
                let lists = STATIC_BOUNDS.iter().zip(bounds).filter(|_| *is_forall);
                let sizes = segments(&[lower, upper, steps, op.results.len()]);
                lists.map(|(name, list)| numbers(name, list)).chain([sizes]).collect()
            }
            Kind::Launch => vec![segments(&[0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0])],
            Kind::For { is_unsigned: true } => vec!["unsignedCmp".into()],
            Kind::Shaped { op: shaped, lists } => self.shaped_attributes(op, shaped, lists),
            Kind::Jump { targets } if targets.len() > 1 => {
                vec![segments(&[1, targets[0].arguments, targets[1].arguments])]
            }
            _ => Vec::new(),
        }
    }

    fn generic_region(&mut self, block: &Block, terminator: Option<String>) -> String {
        let label = match &block.arguments[..] {
            // Without a label, the region would have no block.
            [] if terminator.is_none() => "^bb0:\n".into(),
            [] => String::new(),
            arguments => format!("^bb0({}):\n", self.typed_names(arguments)),
        };
        let (names, types) = (self.names(&block.yielded), self.types(&block.yielded));
        let last = terminator.map(|it| format!("\"{it}\"({names}) : ({types}) -> ()"));
        let lines = self.lines(block, last.unwrap_or_default());
        format!("{{\n{label}{lines}}}")
    }
}
