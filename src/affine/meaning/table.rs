use crate::affine::{Expr, Facts, Map, Naming, Var};
use crate::prove::integer::Int;
use crate::report::Block;

const MOST_RESULTS: usize = 4;

/// For a map that computes something from one or two dimensions, and uses no symbol.
pub fn first_values(map: &Map, domain: &Facts, name: Naming<'_>) -> Option<Block> {
    let mut vars: Vec<Var> = map.results.iter().flat_map(Expr::vars).collect();
    vars.sort_unstable();
    vars.dedup();
    if map.results.len() > MOST_RESULTS || map.results.iter().all(|result| result.cost() == 0) {
        return None;
    }
    // A pattern of quotients takes longer to show than a straight line.
    let divides = map.results.iter().any(Expr::has_division);

    let axis = |dim: Var, count: i64| {
        let range = domain.range(&dim.into());
        let first = range.low.unwrap_or_default();
        let values = (0..count).map(|step| &first + &range.stride * Int::from(step));
        let mut values: Vec<Int> =
            values.filter(|value| range.high.iter().all(|high| value <= high)).collect();
        values.dedup();
        values
    };
    let mut rows = Vec::new();
    match vars[..] {
        [dim @ Var::Dim(_)] => {
            let columns = axis(dim, if divides { 16 } else { 8 });
            rows.push(row(name(dim), &columns, |x| Some(x.to_string()))?);
            for (index, result) in map.results.iter().enumerate() {
                let label = if map.results.len() == 1 {
                    "result".into()
                } else {
                    format!("result {index}")
                };
                rows.push(row(label, &columns, |x| {
                    Some(result.evaluate(&|_| x.clone())?.to_string())
                })?);
            }
        }
        [down @ Var::Dim(_), across @ Var::Dim(_)] => {
            let side = if divides && map.results.len() <= 2 { 8 } else { 4 };
            let columns = axis(across, side);
            rows.push(row(format!("{} ↓ {} →", name(down), name(across)), &columns, |x| {
                Some(x.to_string())
            })?);
            for y in axis(down, side) {
                rows.push(row(y.to_string(), &columns, |x| {
                    let point = |var| if var == down { y.clone() } else { x.clone() };
                    let values =
                        map.results.iter().map(|result| Some(result.evaluate(&point)?.to_string()));
                    Some(values.collect::<Option<Vec<_>>>()?.join(", "))
                })?);
            }
        }
        _ => return None,
    }
    Some(Block::Table(rows))
}

fn row(
    label: String,
    columns: &[Int],
    cell: impl Fn(&Int) -> Option<String>,
) -> Option<Vec<String>> {
    [Some(label)].into_iter().chain(columns.iter().map(cell)).collect()
}
