//! Writes a formula for a reader, with the operators of affine maps and of C.
//!
//! A formula's truth is -1 and that of C is 1, so a condition that serves as a number is negated.
//! A value of type `i1` is a condition too.

use rustc_hash::FxHashMap;

use super::{Bits, Graph, Interval, Node, Op};

const ONE_BIT: Bits = Bits([1; 2]);

/// A formula with more operators than this is no help to a reader.
const MOST_OPERATORS: usize = 48;

/// How tightly an operator binds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Choice,
    Logic,
    Relation,
    Sum,
    Product,
    Atom,
}

/// What a reader knows of each variable, by its name.
pub trait Names {
    fn text(&self, name: u32) -> String;
    /// The width of its type, if it has one.
    fn bits(&self, name: u32) -> Option<Bits>;
}

struct Printer<'p> {
    graph: &'p Graph,
    names: &'p dyn Names,
    operators: usize,
    conditions: FxHashMap<Node, bool>,
}

impl Graph {
    /// `None` if it is too long.
    pub fn show(&self, number: Node, names: &dyn Names) -> Option<String> {
        Printer::new(self, names).number(number, Level::Choice)
    }

    /// The same for a formula of which only the lowest bit counts.
    pub fn show_condition(&self, condition: Node, names: &dyn Names) -> Option<String> {
        let mut printer = Printer::new(self, names);
        match printer.are_truths(&[condition]) {
            true => printer.truth(condition, Level::Choice),
            false => Some(format!("i1({})", printer.part(condition, Level::Choice)?)),
        }
    }
}

impl<'p> Printer<'p> {
    fn new(graph: &'p Graph, names: &'p dyn Names) -> Self {
        Self { graph, names, operators: 0, conditions: FxHashMap::default() }
    }

    /// Whether the text of a formula is 1 where the formula is -1. Any other text is its number.
    fn is_condition(&mut self, node: Node) -> bool {
        if let Some(&known) = self.conditions.get(&node) {
            return known;
        }
        let (graph, operands) = (self.graph, self.graph.operands(node));
        let is_condition = match graph.op(node) {
            Op::IsNegative | Op::IsZero => true,
            Op::Variable { .. } | Op::Wrap(_) => self.width(node) == Some(ONE_BIT),
            Op::Fits(_) | Op::Within(_) => self.is_condition(operands[0]),
            Op::And | Op::Or | Op::Xor => self.are_truths(operands),
            Op::Select | Op::Pick => self.are_truths(&operands[1..]),
            _ => false,
        };
        self.conditions.insert(node, is_condition);
        is_condition
    }

    fn are_truths(&mut self, nodes: &[Node]) -> bool {
        nodes.iter().all(|&it| match self.graph.as_constant(it) {
            Some(number) => Interval::only(number).is_within(Interval::TRUTH),
            None => self.is_condition(it),
        })
    }

    /// The width that a reader sees in a name or in a wrapping.
    fn width(&self, node: Node) -> Option<Bits> {
        match *self.graph.op(node) {
            Op::Variable { name, .. } => self.names.bits(name),
            Op::Wrap(bits) => Some(bits),
            _ => None,
        }
    }

    fn part(&mut self, node: Node, least: Level) -> Option<String> {
        let (text, level) = self.text(node)?;
        Some(if level < least { format!("({text})") } else { text })
    }

    fn number(&mut self, node: Node, least: Level) -> Option<String> {
        match self.is_condition(node) {
            true => Some(format!("-{}", self.part(node, Level::Atom)?)),
            false => self.part(node, least),
        }
    }

    fn truth(&mut self, node: Node, least: Level) -> Option<String> {
        match self.graph.as_constant(node) {
            Some(-1) => Some("1".into()),
            _ => self.part(node, least),
        }
    }

    fn unsigned(&mut self, bits: Bits, operand: Node) -> Option<String> {
        let text = self.number(operand, Level::Choice)?;
        Some(match bits.0 {
            _ if self.width(operand) == Some(bits) => format!("unsigned({text})"),
            [narrow, wide] if narrow == wide => format!("u{wide}({text})"),
            _ => format!("unsigned(index({text}))"),
        })
    }

    fn list(&mut self, nodes: &[Node]) -> Option<String> {
        let parts: Option<Vec<String>> =
            nodes.iter().map(|&it| self.number(it, Level::Choice)).collect();
        Some(parts?.join(", "))
    }

    fn text(&mut self, node: Node) -> Option<(String, Level)> {
        let (graph, operands) = (self.graph, self.graph.operands(node));
        self.operators += usize::from(!operands.is_empty());
        (self.operators <= MOST_OPERATORS).then_some(())?;
        let is_condition = self.is_condition(node);
        let side = if is_condition { Self::truth } else { Self::number };
        let atom = |text: String| Some((text, Level::Atom));
        let (word, level, inner) = match *graph.op(node) {
            Op::Constant(number) => return atom(number.to_string()),
            Op::Variable { name, .. } if operands.is_empty() => return atom(self.names.text(name)),
            Op::Variable { name, .. } => {
                return atom(format!("{}[{}]", self.names.text(name), self.list(operands)?));
            }
            Op::Sum(..) => {
                let (constant, terms) = graph.linear(node);
                return Some((self.sum(constant, &terms)?, Level::Sum));
            }
            Op::IsNegative => return self.relation(operands[0], "<"),
            Op::IsZero => return self.relation(operands[0], "=="),
            Op::Xor if graph.as_constant(operands[1]) == Some(-1) => {
                return match graph.op(operands[0]) {
                    Op::IsZero => self.relation(graph.operands(operands[0])[0], "!="),
                    _ => {
                        let sign = if is_condition { '!' } else { '~' };
                        atom(format!("{sign}{}", self.part(operands[0], Level::Atom)?))
                    }
                };
            }
            Op::Select => {
                let condition = self.part(operands[0], Level::Logic);
                let [yes, no] = [1, 2].map(|it| side(self, operands[it], Level::Logic));
                return Some((format!("{} ? {} : {}", condition?, yes?, no?), Level::Choice));
            }
            Op::Pick => {
                let arms = operands[1..].iter().map(|&it| side(self, it, Level::Choice));
                let arms = arms.collect::<Option<Vec<_>>>()?.join(", ");
                return atom(format!("[{arms}][{}]", self.list(&operands[..1])?));
            }
            Op::Min => return atom(format!("min({})", self.list(operands)?)),
            Op::Max => return atom(format!("max({})", self.list(operands)?)),
            Op::Wrap(bits) if bits.0[0] == bits.0[1] => {
                return atom(format!("i{}({})", bits.0[0], self.list(operands)?));
            }
            Op::Wrap(_) => return atom(format!("index({})", self.list(operands)?)),
            Op::Unsigned(ONE_BIT) if self.is_condition(operands[0]) => {
                return self.text(operands[0]);
            }
            Op::Unsigned(bits) => return atom(self.unsigned(bits, operands[0])?),
            Op::Fits(_) | Op::Within(_) => return self.text(operands[0]),
            Op::Mul => ("*", Level::Product, Level::Atom),
            Op::FloorDiv => ("floordiv", Level::Product, Level::Atom),
            Op::Mod => ("mod", Level::Product, Level::Atom),
            Op::And => ("&", Level::Logic, Level::Atom),
            Op::Or => ("|", Level::Logic, Level::Atom),
            Op::Xor => ("^", Level::Logic, Level::Atom),
        };
        let (left, right) = (side(self, operands[0], inner)?, side(self, operands[1], inner)?);
        Some((format!("{left} {word} {right}"), level))
    }

    /// Compares `difference` with 0, with each term on the side where it is added.
    fn relation(&mut self, difference: Node, word: &str) -> Option<(String, Level)> {
        let (constant, terms) = self.graph.linear(difference);
        let is_added = |&(node, factor): &(Node, i128)| (factor > 0) != self.is_condition(node);
        let (left, right): (Vec<_>, Vec<_>) = terms.into_iter().partition(is_added);
        let right: Vec<_> = right.into_iter().map(|(node, factor)| (node, -factor)).collect();
        let (first, second, word) = match word {
            "<" if constant == -1 && !right.is_empty() => (0, 0, "<="),
            "<" if left.is_empty() => (constant.checked_add(1)?, 0, "<="),
            _ if right.is_empty() || constant < 0 => (0, constant.checked_neg()?, word),
            _ => (constant, 0, word),
        };
        let (left, right) = (self.sum(first, &left)?, self.sum(second, &right)?);
        Some((format!("{left} {word} {right}"), Level::Relation))
    }

    fn sum(&mut self, constant: i128, terms: &[(Node, i128)]) -> Option<String> {
        let mut parts = Vec::new();
        for &(node, factor) in terms {
            let is_subtracted = (factor < 0) != self.is_condition(node);
            parts.push(match factor.unsigned_abs() {
                1 => (is_subtracted, self.part(node, Level::Product)?),
                size => (is_subtracted, format!("{} * {size}", self.part(node, Level::Atom)?)),
            });
        }
        if constant != 0 || parts.is_empty() {
            parts.push((constant < 0, constant.unsigned_abs().to_string()));
        }
        parts.sort_by_key(|part| part.0);
        let mut text = if parts[0].0 { "0".to_owned() } else { parts.remove(0).1 };
        if terms.is_empty() {
            return Some(constant.to_string());
        }
        for (is_subtracted, part) in parts {
            text += &format!(" {} {part}", if is_subtracted { '-' } else { '+' });
        }
        Some(text)
    }
}
