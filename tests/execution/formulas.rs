//! Runs the formula in the hover of a nest of loops, and holds it against the interpreter's run.

use std::collections::HashMap;

use crate::machine::{Array, Datum, NestRun, positions_in};
use crate::program::{Function, Nest, Op, wrap};
use crate::read::{Read, Tokens};

struct Evaluator<'a> {
    function: &'a Function,
    op: &'a Op,
    run: &'a NestRun,
    arrays: Vec<Array>,
    variables: HashMap<&'a str, i128>,
    /// The text after each `where %name =`.
    shared: HashMap<&'a str, &'a str>,
}

/// What the hover says that the run did not do.
pub fn compare(hover: &str, function: &Function, op: &Op, nest: &Nest, run: &NestRun) -> Read<()> {
    let (code, rest) = hover.split_once("\n\n").ok_or("the hover has no formula")?;
    let lines = || code.lines().map(str::trim);
    let shared = lines().filter_map(|it| it.strip_prefix("where ")?.split_once(" = ")).collect();
    let (arrays, variables) = (run.before.clone(), HashMap::new());
    let mut evaluator = Evaluator { function, op, run, arrays, variables, shared };

    let (names, sizes): (Vec<&str>, Vec<i128>) = evaluator.loops(rest)?.into_iter().unzip();
    let sorted = |sizes: &[i128]| {
        let mut sizes = sizes.to_vec();
        sizes.sort_unstable();
        sizes
    };
    if sorted(&sizes) != sorted(&run.loop_sizes) {
        return Err(format!("the loops had the sizes {:?}, not {sizes:?}", run.loop_sizes));
    }
    for point in positions_in(sizes) {
        evaluator.variables = names.iter().copied().zip(point).collect();
        // All outputs of one iteration are computed from the elements before it.
        let statements = lines().filter(|it| !it.starts_with("where "));
        let writes: Vec<_> = statements.map(|it| evaluator.statement(it)).collect::<Read<_>>()?;
        for (operand, position, datum) in writes {
            evaluator.arrays[operand].elements.insert(position, datum);
        }
    }
    let is_same = evaluator.arrays[nest.inputs..] == run.after[nest.inputs..];
    is_same.then_some(()).ok_or("the formula gives other elements".into())
}

fn apply(operator: &str, a: Datum, b: Datum) -> Read<Datum> {
    let function: fn(i128, i128) -> i128 = match operator {
        "+" => |a, b| a + b,
        "-" => |a, b| a - b,
        "*" => |a, b| a * b,
        "minsi" => i128::min,
        "max" | "maxsi" => i128::max,
        _ => return Err(format!("`{operator}` is not modelled")),
    };
    Ok(a.zip(b).map(|(a, b)| wrap(function(a, b), 32)))
}

impl<'a> Evaluator<'a> {
    /// Reads "The loops have the sizes `m = 4` and `n = %s` (at most 3)."
    fn loops(&self, prose: &'a str) -> Read<Vec<(&'a str, i128)>> {
        let (_, rest) = prose.split_once("The loop").ok_or("the hover has no sizes")?;
        let pieces: Vec<&str> = rest.split('.').next().unwrap().split('`').skip(1).collect();
        let of_loop = |pair: &[&'a str]| {
            let (name, size) = pair[0].split_once(" = ").ok_or("no size")?;
            let size = self.sum(&mut Tokens::new(size))?.ok_or("a size is poison")?;
            let mut remark = Tokens::new(pair[1]);
            if remark.expect("( at most").is_ok() && remark.number()? < size {
                return Err(format!("`{name}` had the size {size}"));
            }
            Ok((name, size))
        };
        pieces.chunks(2).map(of_loop).collect()
    }

    fn operand(&self, name: &str) -> Read<usize> {
        let position =
            self.op.operands.iter().position(|&it| self.function.values[it].name == name);
        position.ok_or(format!("`{name}` is no operand"))
    }

    /// `%A[i, j + k]`, after its name.
    fn element(&self, name: &str, tokens: &mut Tokens<'_>) -> Read<(usize, Vec<i128>, Datum)> {
        let (operand, mut position) = (self.operand(name)?, Vec::new());
        while tokens.take(if position.is_empty() { "[" } else { "," }) {
            position.push(self.sum(tokens)?.ok_or("a subscript is poison")?);
        }
        tokens.expect("]")?;
        let datum =
            *self.arrays[operand].elements.get(&position).ok_or(format!("it leaves `{name}`"))?;
        Ok((operand, position, datum))
    }

    /// The operand that a statement writes to, the position there, and the new element.
    fn statement(&self, text: &str) -> Read<(usize, Vec<i128>, Datum)> {
        let tokens = &mut Tokens::new(text);
        let (operand, position, old) = self.element(tokens.word(), tokens)?;
        let operator = (tokens.peek() != "=").then(|| tokens.word());
        tokens.expect("=")?;
        let new = self.sum(tokens)?;
        tokens.expect("")?;
        Ok((operand, position, operator.map_or(Ok(new), |it| apply(it, old, new))?))
    }

    fn sum(&self, tokens: &mut Tokens<'_>) -> Read<Datum> {
        let mut left = self.product(tokens)?;
        while matches!(tokens.peek(), "+" | "-") {
            left = apply(tokens.word(), left, self.product(tokens)?)?;
        }
        Ok(left)
    }

    fn product(&self, tokens: &mut Tokens<'_>) -> Read<Datum> {
        let mut left = self.factor(tokens)?;
        while tokens.take("*") {
            left = apply("*", left, self.factor(tokens)?)?;
        }
        Ok(left)
    }

    fn factor(&self, tokens: &mut Tokens<'_>) -> Read<Datum> {
        if tokens.peek().starts_with(|c: char| c == '-' || c.is_ascii_digit()) {
            return tokens.number().map(Some);
        }
        let word = tokens.word();
        let datum = match word {
            "(" => self.sum(tokens)?,
            "i32" => tokens.expect("(").and_then(|()| self.sum(tokens))?,
            "dim" => {
                tokens.expect("(")?;
                let sizes = &self.arrays[self.operand(tokens.word())?].sizes;
                tokens.expect(",")?;
                Some(sizes[tokens.number()? as usize])
            }
            _ if tokens.take("(") => {
                let first = self.sum(tokens)?;
                tokens.expect(",")?;
                apply(word, first, self.sum(tokens)?)?
            }
            _ if tokens.peek() == "[" => return Ok(self.element(word, tokens)?.2),
            _ => return self.named(word),
        };
        tokens.expect(")").map(|()| datum)
    }

    /// A loop's variable, a shared term, or a value from outside the operation.
    fn named(&self, name: &str) -> Read<Datum> {
        if let Some(text) = self.shared.get(name) {
            return self.sum(&mut Tokens::new(text));
        }
        let outer =
            || Some(self.run.scalars[self.function.values.iter().position(|it| it.name == name)?]);
        self.variables
            .get(name)
            .map(|&it| Some(it))
            .or_else(outer)
            .ok_or(format!("`{name}` is unknown"))
    }
}
