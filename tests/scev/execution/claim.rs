//! Reads and evaluates the expressions that `facts` prints.

use super::machine::{Word, signed, unsigned};

pub enum Claim {
    Number(i128),
    Value(usize),
    Cast { is_signed: bool, from: u32, to: u32, operand: Box<Claim> },
    Operator(String, Vec<Claim>),
    Recurrence { operands: Vec<Claim>, flags: Vec<String>, header: usize },
}

pub struct State<'a> {
    pub values: &'a [Word],
    /// By header.
    pub iterations: &'a [i128],
}

type Words<'a> = std::iter::Peekable<std::str::SplitWhitespace<'a>>;

pub fn number_in(name: &str) -> usize {
    name.trim_start_matches(|it: char| !it.is_ascii_digit()).parse().unwrap()
}

impl Claim {
    pub fn parse(text: &str) -> Self {
        let apart = |text: String, mark| text.replace(mark, &format!(" {mark} "));
        let text = ["(", ")", "{", "}", ",+,", "<"].into_iter().fold(text.replace('>', " "), apart);
        Self::read(&mut text.split_whitespace().peekable())
    }

    fn read(words: &mut Words<'_>) -> Self {
        match words.next().unwrap() {
            "(" if let Some(cast) = words.next_if(|it| ["zext", "sext", "trunc"].contains(it)) => {
                let from = number_in(words.next().unwrap()) as u32;
                let operand = Box::new(Self::read(words));
                let to = number_in(words.nth(1).unwrap()) as u32;
                words.next();
                Self::Cast { is_signed: cast == "sext", from, to, operand }
            }
            "(" | "{" => {
                let (mut operands, mut operator) = (vec![Self::read(words)], "");
                while let Some(word) = words.next().filter(|it| ![")", "}"].contains(it)) {
                    operator = word;
                    operands.push(Self::read(words));
                }
                let mut flags = Vec::new();
                while words.next_if_eq(&"<").is_some() {
                    flags.push(words.next().unwrap().to_owned());
                }
                match flags.pop() {
                    Some(header) => {
                        Self::Recurrence { operands, flags, header: number_in(&header) }
                    }
                    None => Self::Operator(operator.into(), operands),
                }
            }
            "true" => Self::Number(1),
            "false" => Self::Number(0),
            word if word.starts_with('i') => {
                let operand = Box::new(Self::read(words));
                let width = number_in(word) as u32;
                Self::Cast { is_signed: false, from: width, to: width, operand }
            }
            word => word.parse().map_or_else(|_| Self::Value(number_in(word)), Self::Number),
        }
    }

    /// Unless nothing in it says so.
    pub fn width(&self, of_value: &impl Fn(usize) -> u32) -> Option<u32> {
        match self {
            Self::Number(_) => None,
            Self::Value(value) => Some(of_value(*value)),
            Self::Cast { to, .. } => Some(*to),
            Self::Operator(_, operands) | Self::Recurrence { operands, .. } => {
                operands.iter().find_map(|operand| operand.width(of_value))
            }
        }
    }

    /// `None` after a division by zero.
    pub fn evaluate(&self, width: u32, state: &State<'_>) -> Option<i128> {
        let all = |operands: &[Self]| {
            operands.iter().map(|it| it.evaluate(width, state)).collect::<Option<Vec<_>>>()
        };
        let number = match self {
            Self::Number(number) => *number,
            Self::Value(value) => state.values[*value].bits,
            Self::Cast { is_signed: true, from, operand, .. } => {
                signed(operand.evaluate(*from, state)?, *from)
            }
            Self::Cast { from, operand, .. } => operand.evaluate(*from, state)?,
            Self::Recurrence { operands, header, .. } => {
                let (k, mut ways, mut sum) = (state.iterations[*header], 1, 0i128);
                for (order, operand) in (0..).zip(all(operands)?) {
                    sum = sum.wrapping_add(operand.wrapping_mul(ways));
                    ways = i128::checked_mul(ways, k - order)? / (order + 1);
                }
                sum
            }
            Self::Operator(operator, operands) => {
                let mut numbers = all(operands)?.into_iter();
                match operator.as_str() {
                    "+" => numbers.sum(),
                    "*" => numbers.fold(1, i128::wrapping_mul),
                    "/u" => numbers.next()?.checked_div(numbers.next()?)?,
                    "umin" => numbers.min()?,
                    "umax" => numbers.max()?,
                    "smin" => numbers.min_by_key(|&it| signed(it, width))?,
                    "smax" => numbers.max_by_key(|&it| signed(it, width))?,
                    _ => panic!("an unknown operator {operator}"),
                }
            }
        };
        Some(unsigned(number, width))
    }

    /// Whether it is a recurrence that has wrapped in spite of a flag.
    pub fn breaks_a_flag(&self, width: u32, state: &State<'_>) -> bool {
        let Self::Recurrence { operands, flags, header } = self else { return false };
        flags.iter().any(|flag| {
            let read = if flag == "nsw" { signed } else { unsigned };
            let [start, step] =
                [0, 1].map(|at| operands[at].evaluate(width, state).map(|it| read(it, width)));
            let exact =
                start.zip(step).map(|(start, step)| start + step * state.iterations[*header]);
            exact.is_some_and(|exact| read(exact, width) != exact)
        })
    }
}
