use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::scanner::Scanner;
use super::{Notation, Parsed, Part};
use crate::affine::{Expr, Extremum, Op, Var, simplify};
use crate::prove::Budget;
use crate::report::{Code, Finding};
use crate::text::Span;
use crate::text::limits::NESTING;

/// Up to this many names are searched one by one, which is quicker than a table.
const FEW_NAMES: usize = 8;

pub(super) type Read<T> = Result<T, Finding>;

pub(super) struct Parser<'a> {
    pub scanner: Scanner<'a>,
    pub parsed: Parsed,
    first_names: SmallVec<[(&'a str, Var); FEW_NAMES]>,
    other_names: FxHashMap<&'a str, Var>,
    depth: u32,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, within: Span, notation: Notation) -> Self {
        let parsed = Parsed {
            notation,
            span: within,
            dims: SmallVec::new(),
            symbols: SmallVec::new(),
            results: Vec::new(),
            constraints: Vec::new(),
            parts: Vec::new(),
            calls: Vec::new(),
            divides_by_slash: false,
        };
        Self {
            scanner: Scanner::new(text, within, notation == Notation::Xla),
            parsed,
            first_names: SmallVec::new(),
            other_names: FxHashMap::default(),
            depth: 0,
        }
    }

    pub fn find(&self, name: &str) -> Option<Var> {
        let first = self.first_names.iter().find(|known| known.0 == name);
        first.map(|known| known.1).or_else(|| self.other_names.get(name).copied())
    }

    pub fn declare(&mut self, span: Span, is_symbol: bool) -> Var {
        let Parsed { dims, symbols, .. } = &mut self.parsed;
        let var = if is_symbol {
            symbols.push(span);
            Var::Symbol(symbols.len() as u32 - 1)
        } else {
            dims.push(span);
            Var::Dim(dims.len() as u32 - 1)
        };
        let name = &self.scanner.text[span];
        if self.first_names.len() < FEW_NAMES {
            self.first_names.push((name, var));
        } else {
            self.other_names.insert(name, var);
        }
        var
    }

    pub fn sum(&mut self) -> Read<Expr> {
        let start = self.scanner.span.start;
        let first = self.product()?;
        if !matches!(self.scanner.token, "+" | "-") {
            return Ok(first);
        }
        let mut terms: SmallVec<[Expr; 4]> = [first].into_iter().collect();
        while let sign @ ("+" | "-") = self.scanner.token {
            self.scanner.advance();
            let term = self.product()?;
            terms.push(if sign == "-" { -term } else { term });
        }
        self.record(Expr::sum(terms), start)
    }

    fn product(&mut self) -> Read<Expr> {
        let start = self.scanner.span.start;
        let mut left = self.operand()?;
        loop {
            let op = match (self.scanner.token, self.parsed.notation) {
                ("*", _) => Op::Mul,
                ("mod", _) => Op::Mod,
                ("floordiv", _) | ("/" | "floorDiv", Notation::Xla) => Op::FloorDiv,
                ("ceildiv", _) | ("ceilDiv", Notation::Xla) => Op::CeilDiv,
                ("/", _) => return Err(self.scanner.expected("`floordiv` or `ceildiv`")),
                ("%", _) => return Err(self.scanner.expected("`mod`")),
                _ => return Ok(left),
            };
            self.parsed.divides_by_slash |= self.scanner.token == "/";
            self.scanner.advance();
            let right = self.operand()?;
            self.check_affine(op, &left, &right, start)?;
            left = self.record(Expr::binary(op, left, right), start)?;
        }
    }

    fn check_affine(&self, op: Op, left: &Expr, right: &Expr, start: u32) -> Read<()> {
        // MLIR folds as it reads, so it takes `(d0 - d0) * d1`.
        let keeps_dim = |expr: &Expr| {
            simplify(expr, Budget::default()).is_none_or(|simpler| simpler.expr().has_dim())
        };
        let (operands, message): (&[&Expr], _) = match op {
            Op::Mul => (&[left, right], "one side of `*` must hold only symbols and constants"),
            _ => (&[right], "a divisor must hold only symbols and constants"),
        };
        if self.parsed.notation == Notation::Xla
            || !operands.iter().all(|operand| operand.has_dim())
            || !operands.iter().copied().all(keeps_dim)
        {
            return Ok(());
        }
        Err(Finding::new(
            Code::NonAffine,
            self.scanner.since(start),
            format!("not affine: {message}"),
        ))
    }

    fn operand(&mut self) -> Read<Expr> {
        let (start, token, notation) =
            (self.scanner.span.start, self.scanner.token, self.parsed.notation);
        let expr = match token.as_bytes() {
            [b'('] => {
                let inner = self.nested(Self::sum)?;
                return self.close(")").map(|()| inner);
            }
            [b'-'] => -self.nested(Self::operand)?,
            [b'0'..=b'9', ..] => self.number()?.into(),
            [b'%', _, ..] if matches!(notation, Notation::Subscripts | Notation::Bare) => {
                self.use_name(notation == Notation::Bare)
            }
            b"symbol" if notation == Notation::Subscripts => self.symbol()?,
            _ if notation == Notation::Subscripts => {
                return Err(self.scanner.expected("a value, a number or `(`"));
            }
            _ if !self.scanner.is_at_name() => {
                return Err(self.scanner.expected("a name, a number or `(`"));
            }
            b"min" if notation == Notation::Xla => self.call(Extremum::Min)?,
            b"max" if notation == Notation::Xla => self.call(Extremum::Max)?,
            [first, rest @ ..] if notation == Notation::Bare => self.use_name(
                *first != b'd' || rest.is_empty() || !rest.iter().all(u8::is_ascii_digit),
            ),
            _ => {
                let span = self.scanner.advance();
                let undeclared = || {
                    let message = format!("`{token}` is not declared as a dimension or a symbol");
                    Finding::new(Code::UndefinedName, span, message)
                };
                self.find(token).ok_or_else(undeclared)?.into()
            }
        };
        self.record(expr, start)
    }

    /// As in MLIR, the first use of a name decides whether it is a symbol.
    fn use_name(&mut self, is_symbol: bool) -> Expr {
        let known = self.find(self.scanner.token);
        let span = self.scanner.advance();
        known.unwrap_or_else(|| self.declare(span, is_symbol)).into()
    }

    fn symbol(&mut self) -> Read<Expr> {
        self.scanner.advance();
        self.scanner.expect("(")?;
        if !matches!(self.scanner.token.as_bytes(), [b'%', _, ..]) {
            return Err(self.scanner.expected("a value"));
        }
        let symbol = self.use_name(true);
        self.scanner.expect(")").map(|()| symbol)
    }

    fn call(&mut self, extremum: Extremum) -> Read<Expr> {
        let start = self.scanner.span.start;
        let operands = self.nested(|parser| {
            parser.scanner.expect("(")?;
            let first = parser.sum()?;
            parser.close(",")?;
            Ok([first, parser.sum()?])
        })?;
        self.close(")")?;
        let var = self.declare(self.scanner.since(start), true);
        self.parsed.calls.push((var, extremum, operands));
        Ok(var.into())
    }

    pub fn number(&mut self) -> Read<i64> {
        let token = self.scanner.token;
        let (digits, radix) = token.strip_prefix("0x").map_or((token, 10), |digits| (digits, 16));
        let value = i64::from_str_radix(digits, radix)
            .map_err(|_| self.scanner.expected("a number below 2^63"))?;
        self.scanner.advance();
        Ok(value)
    }

    /// Takes the token that must end an expression.
    pub fn close(&mut self, token: &str) -> Read<()> {
        match self.scanner.take(token) {
            true => Ok(()),
            false => Err(self.scanner.expected(&format!("an operator or `{token}`"))),
        }
    }

    /// Takes the token that opens a level, and reads what is inside.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        let opening = self.scanner.advance();
        if self.depth == NESTING {
            return Err(too_deep(opening));
        }
        self.depth += 1;
        let inner = read(self);
        self.depth -= 1;
        inner
    }

    fn record(&mut self, expr: Expr, start: u32) -> Read<Expr> {
        let span = self.scanner.since(start);
        if expr.depth() > NESTING {
            return Err(too_deep(span));
        }
        self.parsed.parts.push(Part { expr: expr.clone(), span });
        Ok(expr)
    }
}

fn too_deep(span: Span) -> Finding {
    let message = format!("the expression is past the nesting limit of {NESTING} levels");
    Finding::new(Code::Limit, span, message)
}
