//! The type rules that a fix could break. `mlir-opt` checks the rest, where it is installed.

use crate::program::{
    BOOL, Cast, Function, Kind, Meaning, Op, Storage, Type, Value, dynamic_sizes,
};

pub fn is_well_typed(function: &Function, op: &Op, results: &[Type]) -> bool {
    let types = |values: &[Value]| values.iter().map(|&it| function.ty(it)).collect::<Vec<_>>();
    let operands = types(&op.operands);
    let is_of_dialect = |ty: Type| match op.kind.dialect() {
        "llvm" => ty.element() != Type::Index,
        "index" => ty == Type::Index,
        _ => true,
    };
    let fits_kind = match (&op.kind, &operands[..], results) {
        (Kind::Constant { name: "index.bool.constant", .. }, _, _) => results == [BOOL],
        (Kind::Constant { .. }, [], &[ty]) => is_of_dialect(ty),
        (Kind::Compare { .. }, &[a, b], &[to]) => a == b && to == a.with(BOOL) && is_of_dialect(a),
        (Kind::Integer { op, flags }, _, &[to]) => {
            let fits = match (op.meaning, &operands[..]) {
                (Meaning::Select, &[it, ..]) if it != BOOL && it != to.with(BOOL) => false,
                (Meaning::Binary(_), &[a, b]) | (Meaning::Select, &[_, a, b]) => {
                    a == to && b == to && is_of_dialect(to)
                }
                (Meaning::Cast(cast), &[from]) => {
                    from.with(to) == to && can_cast(cast, from.element(), to.element())
                }
                _ => false,
            };
            fits && flags.iter().all(|flag| op.flags.contains(flag))
        }
        (Kind::Constant { .. } | Kind::Compare { .. } | Kind::Integer { .. }, _, _) => false,
        (Kind::Apply, _, _) => op.maps[0].map.results.len() == 1,
        (Kind::Load | Kind::Store, _, _) => op.maps[0].map.results.len() == 2,
        (Kind::Shaped { op: shaped, lists }, _, _) => {
            shaped.segments(function, &op.operands, lists).iter().sum::<usize>() == operands.len()
        }
        (Kind::While, _, _) => {
            let passed = [&[BOOL], results].concat();
            return types(&op.regions[0].yielded) == passed
                && types(&op.regions[1].yielded) == operands;
        }
        (Kind::IndexingLoop, _, _) => return types(&op.regions[0].yielded) == results,
        (Kind::Parallel { bounds, .. }, _, _) => {
            let indices = vec![Type::Index; bounds.iter().map(dynamic_sizes).sum()];
            return operands == [&indices, results].concat();
        }
        (Kind::Structured(nest), _, _) => {
            let ranks = operands.iter().map(|ty| ty.rank());
            let mut outputs = operands[nest.inputs..].to_vec();
            let elements = vec![Type::Int(32); outputs.len()];
            outputs.retain(|ty| ty.storage() != Some(Storage::Memref));
            return ranks.eq(nest.subscripts.iter().map(Vec::len))
                && outputs == results
                && op.regions.iter().all(|block| types(&block.yielded) == elements);
        }
        (Kind::Launch, _, _) => operands == [Type::Index; 6],
        (Kind::If, _, _) => operands == [BOOL],
        _ => true,
    };
    let fits_maps = op.maps.iter().all(|applied| {
        types(&applied.operands) == vec![Type::Index; applied.map.dimensions + applied.map.symbols]
    });
    fits_kind && fits_maps && op.regions.iter().all(|block| types(&block.yielded) == results)
}

fn can_cast(cast: Cast, from: Type, to: Type) -> bool {
    match (cast, from, to) {
        (Cast::ExtS | Cast::ExtU, Type::Int(from), Type::Int(to)) => from < to,
        (Cast::Trunc, Type::Int(from), Type::Int(to)) => from > to,
        (Cast::IndexS | Cast::IndexU, _, _) => (from == Type::Index) != (to == Type::Index),
        _ => false,
    }
}
