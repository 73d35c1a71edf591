//! Every word operator as gates, against the evaluator.

use super::gates::{Circuit, Gate, Gates, Wire};
use crate::prove::bits::eval::Scalars;
use crate::prove::bits::graph::{Id, Kind, Node};
use crate::prove::bits::semantics::Algebra;
use crate::prove::bits::{BinOp, Int, Sign, UnOp};

fn output(circuit: &Circuit, inputs: u64) -> bool {
    let mut values: Vec<bool> = Vec::new();
    for gate in &circuit.gates {
        let read = |wire: Wire| values[wire.gate()] != wire.is_negated();
        values.push(match *gate {
            Gate::False => false,
            Gate::Input(input) => inputs >> input & 1 == 1,
            Gate::And([a, b]) => read(a) && read(b),
            Gate::Xor([a, b]) => read(a) != read(b),
            Gate::Mux([condition, yes, no]) => read(if read(condition) { yes } else { no }),
            Gate::Majority(wires) => wires.into_iter().filter(|&wire| read(wire)).count() >= 2,
        });
    }
    values[circuit.output.gate()] != circuit.output.is_negated()
}

/// On every input. The second operand is a variable, or `constant`.
fn check(kind: Kind, width: u32, constant: Option<Int>) {
    let node = Node { kind, width: width + 2, args: [Id::FALSE; 3] };
    let mut gates = Gates::new();
    let mut variable =
        |first| (first..first + width).map(|input| gates.add(Gate::Input(input))).collect();
    let (a, b) = (variable(0), variable(width));
    let b = constant.map_or(b, |constant| gates.constant(constant));
    let bits: Vec<Circuit> =
        node.apply(&mut gates, &[a, b]).iter().map(|&bit| gates.feeding(bit)).collect();
    for inputs in 0..1 << if constant.is_some() { width } else { 2 * width } {
        let args = [Int::new(width, inputs), constant.unwrap_or(Int::new(width, inputs >> width))];
        let found = bits.iter().rfold(0, |word, bit| word << 1 | u64::from(output(bit, inputs)));
        assert_eq!(
            Int::new(bits.len() as u32, found),
            node.apply(&mut Scalars, &args),
            "{kind:?} {args:?}"
        );
    }
}

#[test]
fn gates_compute_what_the_evaluator_does() {
    let mut kinds = vec![Kind::Equal];
    kinds.extend(BinOp::ALL.map(Kind::Binary));
    kinds.extend([UnOp::BitReverse, UnOp::Ctlz, UnOp::Cttz, UnOp::Ctpop].map(Kind::Unary));
    for sign in Sign::BOTH {
        kinds.extend([Kind::Less(sign), Kind::Resize(sign)]);
        kinds.extend(
            [BinOp::Add, BinOp::Sub, BinOp::Mul, BinOp::Shl].map(|op| Kind::Overflows(op, sign)),
        );
    }
    for (kind, width) in kinds.into_iter().flat_map(|kind| (1..=5).map(move |width| (kind, width)))
    {
        check(kind, width, None);
        (0..1 << width).for_each(|constant| check(kind, width, Some(Int::new(width, constant))));
    }
    check(Kind::Unary(UnOp::Bswap), 16, Some(Int::zero(16)));
}
