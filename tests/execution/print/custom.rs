//! The custom form of each operation.

use super::{Printer, affine, commas, literal};
use crate::program::{Applied, Basis, Block, Expr, Flag, IntegerOp, Kind, Meaning, Op, Value};
use crate::program::{MEMORY, dynamic_sizes, edges};

impl Printer<'_> {
    pub(super) fn custom_function(&mut self) -> String {
        let (name, body) = (&self.function.name, &self.function.body);
        let lines = self.lines(body, "return".into());
        let (parameters, launch) = (self.typed_names(&body.arguments), self.launch(" attributes"));
        format!("func.func @{name}({parameters}){launch} {{\n{lines}}}")
    }

    pub(super) fn custom(&mut self, op: &Op) -> String {
        let (name, operands) = (op.kind.name(), self.names(&op.operands));
        let (first, result) =
            (op.operands.first().map_or(&[][..], std::slice::from_ref), &op.results);
        let (first_type, result_types) = (self.types(first), self.types(result));
        let rest = match &op.kind {
            Kind::Constant { value, .. } => {
                let literal = literal(*value, self.function.ty(result[0]));
                match name {
                    "llvm.mlir.constant" => format!("({literal}) : {result_types}"),
                    "index.constant" => format!(" {value}"),
                    _ => format!(" {literal}"),
                }
            }
            Kind::Integer { op: integer, flags } => self.integer(op, integer, flags),
            Kind::Compare { predicate, .. } => match name {
                "index.cmp" => format!(" {predicate}({operands})"),
                "llvm.icmp" => format!(" \"{predicate}\" {operands} : {first_type}"),
                _ => format!(" {predicate}, {operands} : {first_type}"),
            },
            Kind::Apply | Kind::Min | Kind::Max => format!(" {}", self.application(&op.maps[0])),
            Kind::Load | Kind::Store => {
                format!(" {operands}[{}] : {MEMORY}", self.subscripts(&op.maps[0]))
            }
            Kind::Linearize { basis, is_disjoint } => {
                let (indices, sizes) =
                    op.operands.split_at(op.operands.len() - dynamic_sizes(basis));
                let word = if *is_disjoint { " disjoint" } else { "" };
                format!(
                    "{word} [{}] by ({}) : index",
                    self.names(indices),
                    self.basis(basis, sizes)
                )
            }
            Kind::Delinearize { basis } => {
                let basis = self.basis(basis, &op.operands[1..]);
                format!(" {} into ({basis}) : {result_types}", self.names(first))
            }
            Kind::AffineFor { step } => {
                let (lower, upper) =
                    (self.bound(&op.maps[0], "max"), self.bound(&op.maps[1], "min"));
                let step = if *step == 1 { String::new() } else { format!(" step {step}") };
                let variable = self.name(op.regions[0].arguments[0]);
                format!(" {variable} = {lower} to {upper}{step}{}", self.carried(op, &op.operands))
            }
            Kind::For { is_unsigned } => {
                let word = if *is_unsigned { " unsigned" } else { "" };
                let variable = self.name(op.regions[0].arguments[0]);
                let [lower, upper, step] = [0, 1, 2].map(|at| self.name(op.operands[at]));
                let carried = self.carried(op, &op.operands[3..]);
                let ty =
                    if first_type == "index" { String::new() } else { format!(" : {first_type}") };
                format!("{word} {variable} = {lower} to {upper} step {step}{carried}{ty}")
            }
            Kind::AffineIf => format!(" {}{}", self.application(&op.maps[0]), self.arrow(op)),
            Kind::AffineParallel { steps } => {
                let (lower, upper) = op.maps.split_at(steps.len());
                let [lower, upper] = [(lower, "max"), (upper, "min")].map(|(side, word)| {
                    commas(side.iter().map(|it| match it.map.results.len() {
                        1 => self.subscripts(it),
                        _ => format!("{word}({})", self.subscripts(it)),
                    }))
                });
                let variables = self.names(&op.regions[0].arguments);
                format!(" ({variables}) = ({lower}) to ({upper}) step ({})", commas(steps))
            }
            Kind::Structured(nest) => return self.custom_nest(op, nest),
            Kind::If => format!(" {operands}{}", self.arrow(op)),
            Kind::Print => format!(" {operands} : {first_type}"),
            Kind::Shaped { op: shaped, lists } => self.shaped(op, shaped, lists),
            Kind::While => return self.custom_while(op),
            Kind::IndexingLoop => {
                let [symbol, result] = [0, 1].map(|at| op.regions[0].arguments[at]);
                let (map, dimension) = (self.map(&op.maps[0]), self.names(&op.maps[0].operands));
                let (symbol, result) = (self.name(symbol), self.name(result));
                format!(
                    " ({dimension})[{symbol}] -> ({result}) in {map}{}",
                    self.carried(op, &op.operands)
                )
            }
            Kind::Masked => {
                let (inner, arrow) = (self.custom(&op.regions[0].ops[0]), self.arrow(op));
                return format!("{name} {operands} {{ {inner} }} : {first_type}{arrow}");
            }
            Kind::Parallel { is_forall, bounds } => self.parallel(op, *is_forall, bounds),
            Kind::Launch => {
                let axes = |word: &str, first: usize| {
                    let (arguments, own) = (&op.regions[0].arguments, first..first + 3);
                    let size = |at: usize| {
                        format!("{} = {}", self.name(arguments[6 + at]), self.name(op.operands[at]))
                    };
                    format!(
                        " {word}({}) in ({})",
                        self.names(&arguments[own.clone()]),
                        commas(own.map(size))
                    )
                };
                axes("blocks", 0) + &axes("threads", 3)
            }
            Kind::Execute | Kind::Blocks | Kind::InParallel => String::new(),
            Kind::Jump { targets } => {
                let edge = |(block, passed): (usize, &[Value])| match passed {
                    [] => format!("^b{block}"),
                    _ => format!("^b{block}({} : {})", self.names(passed), self.types(passed)),
                };
                let condition = (targets.len() > 1).then(|| self.names(first));
                let edges = edges(targets, &op.operands).into_iter().map(edge);
                format!(" {}", commas(condition.into_iter().chain(edges)))
            }
        };
        let regions = op.regions.iter().map(|block| self.custom_region(op, block));
        format!("{name}{rest}{}", regions.collect::<Vec<_>>().join(" else"))
    }

    fn parallel(&self, op: &Op, is_forall: bool, bounds: &[Basis; 3]) -> String {
        let mut rest = &op.operands[..];
        let [lower, upper, steps] = bounds
            .each_ref()
            .map(|it| self.basis(it, rest.split_off(..dynamic_sizes(it)).unwrap()));
        let variables = self.names(&op.regions[0].arguments[..bounds[0].len()]);
        let is_normal = bounds[0].iter().zip(&bounds[2]).all(|it| it == (&Some(0), &Some(1)));
        let head = match is_forall && is_normal {
            true => format!(" ({variables}) in ({upper})"),
            false => format!(" ({variables}) = ({lower}) to ({upper}) step ({steps})"),
        };
        match rest {
            [] => head,
            _ => format!("{head} shared_outs({}){}", self.initialized(op, rest), self.arrow(op)),
        }
    }

    fn custom_while(&mut self, op: &Op) -> String {
        let (before, after, types) = (&op.regions[0], &op.regions[1], self.types(&op.results));
        let (condition, passed) = (self.name(before.yielded[0]), self.names(&before.yielded[1..]));
        let first = self.lines(before, format!("scf.condition({condition}) {passed} : {types}"));
        let second =
            self.lines(after, format!("scf.yield {} : {types}", self.names(&after.yielded)));
        let (initial, arguments) =
            (self.initialized(op, &op.operands), self.typed_names(&after.arguments));
        format!(
            "scf.while ({initial}) : ({types}) -> ({types}) {{\n{first}}} do {{\n^bb0({arguments}):\n{second}}}"
        )
    }

    fn integer(&self, op: &Op, integer: &IntegerOp, flags: &[Flag]) -> String {
        let (words, overflow): (Vec<Flag>, Vec<Flag>) =
            flags.iter().partition(|flag| flag.attribute().is_some());
        let words: String = words.iter().map(|flag| format!(" {}", flag.word())).collect();
        let (names, dialect) = (self.names(&op.operands), op.kind.dialect());
        let mut text =
            if dialect == "llvm" { format!("{words} {names}") } else { format!(" {names}{words}") };
        if !overflow.is_empty() {
            text += &format!(" overflow<{}>", commas(overflow.iter().map(|flag| flag.word())));
        }
        let (from, to) = (self.types(&op.operands), self.types(&op.results));
        match (integer.meaning, dialect) {
            _ if integer.name.starts_with("llvm.intr.") => format!("({names}) : ({from}) -> {to}"),
            (Meaning::Cast(_), _) => format!("{text} : {from} to {to}"),
            (Meaning::Select, _) if dialect == "llvm" || to.starts_with("vector") => {
                format!("{text} : {}, {to}", self.types(&op.operands[..1]))
            }
            (_, "index") => text,
            _ => format!("{text} : {to}"),
        }
    }

    fn application(&mut self, applied: &Applied) -> String {
        let (dimensions, symbols) = applied.operands.split_at(applied.map.dimensions);
        let text = format!("{}({})", self.map(applied), self.names(dimensions));
        if symbols.is_empty() { text } else { format!("{text}[{}]", self.names(symbols)) }
    }

    fn subscripts(&self, applied: &Applied) -> String {
        let name = |position: usize| match self.name(applied.operands[position]) {
            name if position < applied.map.dimensions => name.to_owned(),
            name => format!("symbol({name})"),
        };
        commas(applied.map.results.iter().map(|result| affine::expr(result, &name)))
    }

    fn bound(&mut self, applied: &Applied, extreme: &str) -> String {
        let is_short = !applied.is_alias && applied.map.dimensions == 0;
        match (&applied.map.results[..], &applied.operands[..]) {
            ([Expr::Number(number)], []) if is_short => number.to_string(),
            ([Expr::Variable(_)], &[symbol]) if is_short => self.name(symbol).to_owned(),
            ([_], _) => self.application(applied),
            _ => format!("{extreme} {}", self.application(applied)),
        }
    }

    pub(super) fn basis(&self, basis: &Basis, sizes: &[Value]) -> String {
        let mut sizes = sizes.iter();
        commas(basis.iter().map(|size| match size {
            Some(number) => number.to_string(),
            None => self.name(*sizes.next().unwrap()).to_owned(),
        }))
    }

    fn carried(&self, op: &Op, initial: &[Value]) -> String {
        if initial.is_empty() {
            return String::new();
        }
        format!(" iter_args({}){}", self.initialized(op, initial), self.arrow(op))
    }

    /// The last arguments of the first region, each with its first value.
    fn initialized(&self, op: &Op, initial: &[Value]) -> String {
        let arguments = &op.regions[0].arguments;
        let pairs = arguments[arguments.len() - initial.len()..].iter().zip(initial);
        commas(pairs.map(|(&name, &value)| format!("{} = {}", self.name(name), self.name(value))))
    }

    pub(super) fn arrow(&self, op: &Op) -> String {
        if op.results.is_empty() {
            String::new()
        } else {
            format!(" -> ({})", self.types(&op.results))
        }
    }

    fn custom_region(&mut self, op: &Op, block: &Block) -> String {
        let terminator = match &block.yielded[..] {
            [] if matches!(op.kind, Kind::Execute | Kind::Launch) => op.kind.terminator(0).unwrap(),
            [] => String::new(),
            all => format!("{}.yield {} : {}", op.kind.dialect(), self.names(all), self.types(all)),
        };
        format!(" {{\n{}}}", self.lines(block, terminator))
    }
}
