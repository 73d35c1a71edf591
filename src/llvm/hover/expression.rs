//! A `!DIExpression` as a formula, by running its stack operations on names.

use super::node::Node;

/// Without parentheses around the whole. `None` unless the operations give the variable's value, and
/// all are known. `operand` is that of the record, with its type.
pub fn formula(operand: &str, operations: &[&str]) -> Option<String> {
    let untyped = |it: &str| Some(it.split_once(' ')?.1.to_owned());
    let (arguments, mut stack) = match operand.starts_with("!DIArgList") {
        true => (Node::read(operand, "", 0)?.entries, Vec::new()),
        false => (vec![operand], vec![Part::atom(untyped(operand)?)]),
    };
    // Anything else describes a place in memory.
    operations.last().filter(|it| matches!(**it, "DW_OP_stack_value" | "DW_OP_deref"))?;
    let mut words = operations.iter().copied();
    while let Some(word) = words.next() {
        let result = match word.strip_prefix("DW_OP_")? {
            "stack_value" => continue,
            "constu" | "consts" => Part::atom(words.next()?.into()),
            "LLVM_arg" => {
                Part::atom(untyped(arguments.get(words.next()?.parse::<usize>().ok()?)?)?)
            }
            "plus_uconst" => stack.pop()?.with("+", Part::atom(words.next()?.into())),
            "deref" => Part::atom(format!("*{}", stack.pop()?.nested())),
            "neg" => Part::atom(format!("-{}", stack.pop()?.nested())),
            "not" => Part::atom(format!("~{}", stack.pop()?.nested())),
            name => {
                let right = stack.pop()?;
                stack.pop()?.with(operator(name)?, right)
            }
        };
        stack.push(result);
    }
    stack.pop().filter(|_| stack.is_empty()).map(|part| part.text)
}

fn operator(name: &str) -> Option<&'static str> {
    Some(match name {
        "plus" => "+",
        "minus" => "-",
        "mul" => "*",
        "div" => "/s",
        "and" => "&",
        "or" => "|",
        "xor" => "^",
        "shl" => "<<",
        "shr" => ">>u",
        "shra" => ">>s",
        _ => return None,
    })
}

struct Part {
    text: String,
    is_atom: bool,
}

impl Part {
    fn atom(text: String) -> Self {
        Self { text, is_atom: true }
    }

    fn with(self, operator: &str, right: Self) -> Self {
        Self { text: format!("{} {operator} {}", self.nested(), right.nested()), is_atom: false }
    }

    fn nested(self) -> String {
        if self.is_atom { self.text } else { format!("({})", self.text) }
    }
}
