//! Affine expressions, maps, sets and their aliases.

use super::tokens::Tokens;
use super::{Read, Reader};
use crate::program::{Applied, Expr, Map, Operator, Relation};

/// Reads a variable, and gives its position.
type Variables<'v, 'a> = &'v mut dyn FnMut(&mut Reader<'a>) -> Read<usize>;

impl<'a> Reader<'a> {
    pub(super) fn alias(&mut self, name: &'a str) -> Read<()> {
        self.tokens.expect("=")?;
        let map = self.map()?;
        match self.aliases.insert(name, map) {
            Some(_) => self.tokens.fail("an alias is defined twice"),
            None => Ok(()),
        }
    }

    /// A map, a set, or an alias of either.
    pub(super) fn map(&mut self) -> Read<Map> {
        let is_set = match self.tokens.word() {
            "affine_map" => false,
            "affine_set" => true,
            "#xla.indexing_map" => return self.indexing_map(),
            alias => {
                let map = self.aliases.get(alias).cloned();
                return map.map_or_else(|| self.tokens.fail("no map"), Ok);
            }
        };
        self.tokens.expect("<")?;
        let map = self.expressions(is_set)?;
        self.tokens.expect(">").map(|()| map)
    }

    /// XLA writes its map in a string.
    fn indexing_map(&mut self) -> Read<Map> {
        let text = self.list("<>", |reader| Ok(reader.tokens.word()))?[0].trim_matches('"');
        let outside = std::mem::replace(&mut self.tokens, Tokens::new(text));
        let map = self.expressions(false)?;
        self.tokens.expect(", domain :")?;
        let domain = self.commas(|reader| {
            reader.tokens.word();
            reader.tokens.expect("in")?;
            Ok(reader.list("[]", |reader| reader.tokens.number())?[1])
        })?;
        self.tokens = outside;
        Ok(Map { domain, ..map })
    }

    fn expressions(&mut self, is_set: bool) -> Read<Map> {
        let mut names = self.list("()", |reader| Ok(reader.tokens.word()))?;
        let dimensions = names.len();
        if self.tokens.peek() == "[" {
            names.extend(self.list("[]", |reader| Ok(reader.tokens.word()))?);
        }
        let mut variable = |reader: &mut Self| {
            let word = reader.tokens.word();
            let position = names.iter().position(|name| *name == word);
            position.map_or_else(|| reader.tokens.fail("an unknown variable"), Ok)
        };
        self.tokens.expect(if is_set { ":" } else { "->" })?;
        let mut relations = Vec::new();
        let results = self.list("()", |reader| {
            let left = reader.sum(&mut variable)?;
            if !is_set {
                return Ok(left);
            }
            let sign = reader.tokens.word();
            reader.tokens.expect("=")?;
            let right = reader.sum(&mut variable)?;
            relations.push(if sign == "=" { Relation::Zero } else { Relation::AtLeastZero });
            match sign {
                "=" | ">" => Ok(left.with(Operator::Sub, &right)),
                "<" => Ok(right.with(Operator::Sub, &left)),
                _ => reader.tokens.fail("an unknown relation"),
            }
        })?;
        Ok(Map {
            dimensions,
            symbols: names.len() - dimensions,
            results,
            relations,
            domain: Vec::new(),
        })
    }

    /// `#map(dimensions)[symbols]`
    pub(super) fn application(&mut self) -> Read<Applied> {
        let (map, mut operands) = (self.map()?, self.list("()", Self::value)?);
        if operands.len() != map.dimensions {
            return self.tokens.fail("a wrong number of dimensions");
        }
        if self.tokens.peek() == "[" {
            operands.extend(self.list("[]", Self::value)?);
        }
        Ok(Applied { map, operands, is_alias: false })
    }

    /// `[%i + symbol(%n), 3]`
    pub(super) fn subscripts(&mut self) -> Read<Applied> {
        self.over_values(Some("[]"))
    }

    /// A list of expressions in these brackets, or else a single one.
    pub(super) fn over_values(&mut self, brackets: Option<&str>) -> Read<Applied> {
        let mut operands = Vec::new();
        let mut variable = |reader: &mut Self| {
            match reader.tokens.take("symbol") {
                true => operands.extend(reader.list("()", Self::value)?),
                false => operands.push(reader.value()?),
            }
            Ok(operands.len() - 1)
        };
        let results = match brackets {
            Some(brackets) => self.list(brackets, |reader| reader.sum(&mut variable))?,
            None => vec![self.sum(&mut variable)?],
        };
        let map = Map { dimensions: operands.len(), results, ..Map::default() };
        Ok(Applied { map, operands, is_alias: false })
    }

    fn operator(&mut self, among: &[Operator]) -> Option<Operator> {
        among.iter().copied().find(|operator| self.tokens.take(operator.word()))
    }

    fn sum(&mut self, variable: Variables<'_, 'a>) -> Read<Expr> {
        let mut left = self.product(variable)?;
        while let Some(operator) = self.operator(&Operator::SUMS) {
            left = left.with(operator, &self.product(variable)?);
        }
        Ok(left)
    }

    fn product(&mut self, variable: Variables<'_, 'a>) -> Read<Expr> {
        let mut left = self.factor(variable)?;
        while let Some(operator) = self.operator(&Operator::PRODUCTS) {
            left = left.with(operator, &self.factor(variable)?);
        }
        Ok(left)
    }

    fn factor(&mut self, variable: Variables<'_, 'a>) -> Read<Expr> {
        if self.tokens.take("-") {
            Ok(Expr::Negated(Box::new(self.factor(variable)?)))
        } else if self.tokens.take("(") {
            let inner = self.sum(variable)?;
            self.tokens.expect(")").map(|()| inner)
        } else if self.tokens.peek().starts_with(|c: char| c.is_ascii_digit()) {
            self.tokens.number().map(Expr::Number)
        } else {
            variable(self).map(Expr::Variable)
        }
    }
}
