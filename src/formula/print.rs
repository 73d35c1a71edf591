//! Writes a formula for a reader, with the operators of affine maps and of C.
//!
//! A formula's truth is -1 and that of C is 1, so a condition that serves as a number is negated.

use super::{Graph, Interval, Node, Op};

const TRUTHS: Interval = Interval::new(-1, 0);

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

struct Printer<'p> {
    graph: &'p Graph,
    name: &'p dyn Fn(u32) -> String,
    operators: usize,
}

impl Graph {
    /// `None` if it is too long. `name` gives the text for the name of a variable.
    pub fn show(&self, node: Node, name: &dyn Fn(u32) -> String) -> Option<String> {
        Printer { graph: self, name, operators: 0 }.part(node, Level::Choice)
    }

    /// The same for a formula that is a number, even if it is made like a condition.
    pub fn show_number(&self, node: Node, name: &dyn Fn(u32) -> String) -> Option<String> {
        Printer { graph: self, name, operators: 0 }.number(node, Level::Choice)
    }

    /// Whether a formula is written as a relation, or as logic over relations.
    fn is_condition(&self, node: Node) -> bool {
        let mut operands = self.operands(node).iter();
        match self.op(node) {
            Op::IsNegative | Op::IsZero => true,
            Op::Fits(_) | Op::Within(_) => operands.all(|&it| self.is_condition(it)),
            Op::And | Op::Or | Op::Xor => {
                self.range(node).is_within(TRUTHS) && operands.any(|&it| self.is_condition(it))
            }
            _ => false,
        }
    }
}

impl Printer<'_> {
    fn part(&mut self, node: Node, least: Level) -> Option<String> {
        let (text, level) = self.text(node)?;
        Some(if level < least { format!("({text})") } else { text })
    }

    fn number(&mut self, node: Node, least: Level) -> Option<String> {
        match self.graph.is_condition(node) {
            true => Some(format!("-{}", self.part(node, Level::Atom)?)),
            false => self.part(node, least),
        }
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
        let atom = |text: String| Some((text, Level::Atom));
        let (word, level, inner) = match *graph.op(node) {
            Op::Constant(number) => return atom(number.to_string()),
            Op::Variable { name, .. } if operands.is_empty() => return atom((self.name)(name)),
            Op::Variable { name, .. } => {
                return atom(format!("{}[{}]", (self.name)(name), self.list(operands)?));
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
                        let sign = if graph.is_condition(node) { '!' } else { '~' };
                        atom(format!("{sign}{}", self.part(operands[0], Level::Atom)?))
                    }
                };
            }
            Op::Select => {
                let condition = self.part(operands[0], Level::Logic);
                let [yes, no] = [1, 2].map(|it| self.number(operands[it], Level::Logic));
                return Some((format!("{} ? {} : {}", condition?, yes?, no?), Level::Choice));
            }
            Op::Pick => {
                return atom(format!(
                    "[{}][{}]",
                    self.list(&operands[1..])?,
                    self.list(&operands[..1])?
                ));
            }
            Op::Min => return atom(format!("min({})", self.list(operands)?)),
            Op::Max => return atom(format!("max({})", self.list(operands)?)),
            Op::Wrap(bits) if bits.0[0] == bits.0[1] => {
                return atom(format!("i{}({})", bits.0[0], self.list(operands)?));
            }
            Op::Wrap(_) => return atom(format!("index({})", self.list(operands)?)),
            Op::Unsigned(bits) if bits.0 == [1, 1] && graph.is_condition(operands[0]) => {
                return self.text(operands[0]);
            }
            Op::Unsigned(_) => return atom(format!("unsigned({})", self.list(operands)?)),
            Op::Fits(_) | Op::Within(_) => return self.text(operands[0]),
            Op::Mul => ("*", Level::Product, Level::Atom),
            Op::FloorDiv => ("floordiv", Level::Product, Level::Atom),
            Op::Mod => ("mod", Level::Product, Level::Atom),
            Op::And => ("&", Level::Logic, Level::Atom),
            Op::Or => ("|", Level::Logic, Level::Atom),
            Op::Xor => ("^", Level::Logic, Level::Atom),
        };
        let side = if graph.is_condition(node) { Self::part } else { Self::number };
        let (left, right) = (side(self, operands[0], inner)?, side(self, operands[1], inner)?);
        Some((format!("{left} {word} {right}"), level))
    }

    /// Compares `difference` with 0, with each term on the side where it is added.
    fn relation(&mut self, difference: Node, word: &str) -> Option<(String, Level)> {
        let (constant, terms) = self.graph.linear(difference);
        let (left, right): (Vec<_>, Vec<_>) = terms.into_iter().partition(|term| term.1 > 0);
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
            let is_subtracted = (factor < 0) != self.graph.is_condition(node);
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
