//! Affine expressions, maps and sets as text.

use super::commas;
use crate::program::{Expr, Map, Operator, Relation};

fn precedence(expr: &Expr) -> u8 {
    match expr {
        Expr::Binary(Operator::Add | Operator::Sub, ..) => 0,
        Expr::Binary(..) => 1,
        Expr::Negated(_) | Expr::Number(..0) => 2,
        _ => 3,
    }
}

/// With no more brackets than it needs, so that the precedence of operators is tested too.
pub fn expr(it: &Expr, name: &dyn Fn(usize) -> String) -> String {
    let operand = |inner: &Expr, least: u8| match precedence(inner) < least {
        true => format!("({})", expr(inner, name)),
        false => expr(inner, name),
    };
    match it {
        Expr::Number(number) => number.to_string(),
        Expr::Variable(position) => name(*position),
        Expr::Negated(inner) => format!("-{}", operand(inner, 3)),
        Expr::Binary(operator, left, right) => {
            let own = precedence(it);
            format!("{} {} {}", operand(left, own), operator.word(), operand(right, own + 1))
        }
    }
}

pub fn map(map: &Map) -> String {
    let name = |position: usize| match position.checked_sub(map.dimensions) {
        Some(symbol) => format!("s{symbol}"),
        None => format!("d{position}"),
    };
    let mut head = format!("({})", commas((0..map.dimensions).map(name)));
    if map.symbols > 0 {
        head += &format!("[{}]", commas((map.dimensions..).take(map.symbols).map(name)));
    }
    let results = map.results.iter().map(|result| expr(result, &name));
    if !map.domain.is_empty() {
        let ranges =
            map.domain.iter().enumerate().map(|(at, end)| format!("{} in [0, {end}]", name(at)));
        let (results, domain) = (commas(results), commas(ranges));
        return format!("#xla.indexing_map<\"{head} -> ({results}), domain: {domain}\">");
    }
    if map.relations.is_empty() {
        return format!("affine_map<{head} -> ({})>", commas(results));
    }
    let constraints = results.zip(&map.relations).map(|(result, relation)| match relation {
        Relation::AtLeastZero => format!("{result} >= 0"),
        Relation::Zero => format!("{result} == 0"),
    });
    format!("affine_set<{head} : ({})>", commas(constraints))
}
