//! The rules of LLVM's verifier on which the analyses rely.
//!
//! The analyses take three things for granted: a value has one definition and one type; a
//! definition dominates its uses, so what is known of it there holds at each use; and the edges of
//! the flow graph are all the ways in which control moves between blocks. This module checks those,
//! and the shapes of the operands that lowering indexes without a look.
//!
//! It may refuse a valid function, which costs only findings. It may also accept one that breaks
//! another rule of LLVM's, since no analysis rests on such a rule. An opaque instruction that names a
//! block, or ends one, is refused, because its edges are not known.

use smallvec::SmallVec;

use crate::llvm::flow::{Flow, Lists};
use crate::llvm::ir::{BlockId, Flaw, Function, Opcode, Signature, Type, ValueId};

/// The function's flow, if it is well formed.
pub fn verified_flow(function: &Function, signature: &Signature) -> Result<Flow, Flaw> {
    let refuse = |flaw: Option<Flaw>| flaw.map_or(Ok(()), Err);
    let at = |cause| move |value: ValueId| (function[value].span, cause);
    refuse(function.flaw)?;
    let broken = function.blocks().find(|&block| !is_whole(function, block));
    refuse(broken.map(|block| (function[block].span, "has a block that is not well formed")))?;
    let ill_typed = function.instructions().find(|&value| !is_typed(function, signature, value));
    refuse(ill_typed.map(at("has an instruction whose operands do not fit it")))?;
    refuse(unmatched_phi(function).map(at("has a phi that does not match its predecessors")))?;
    let flow = Flow::of(function);
    let mut reachable = flow.order().iter().flat_map(|&block| function.instructions_in(block));
    let early = reachable.find(|&user| !has_its_operands(function, &flow, user));
    refuse(early.map(at("uses a value where its definition does not dominate")))?;
    Ok(flow)
}

pub fn is_available(function: &Function, flow: &Flow, value: ValueId, at: ValueId) -> bool {
    let Some(definition) = function.instruction(value) else { return true };
    let block = function[at].block;
    match definition.opcode {
        Opcode::Invoke => flow.edge_dominates(definition.block, function.targets(value)[0], block),
        _ if definition.block == block => value < at,
        _ => flow.dominates(definition.block, block),
    }
}

fn has_its_operands(function: &Function, flow: &Flow, user: ValueId) -> bool {
    if function[user].opcode != Opcode::Phi {
        return function.operands(user).iter().all(|&it| is_available(function, flow, it, user));
    }
    function.incoming(user).all(|(value, from)| {
        let end = function.terminator(from);
        !flow.is_reachable(from) || value == end || is_available(function, flow, value, end)
    })
}

fn is_whole(function: &Function, block: BlockId) -> bool {
    let mut rest = function.instructions_in(block).skip(function.phis(block).count());
    rest.next_back().is_some_and(|last| function[last].opcode.is_terminator())
        && !function.successors(block).contains(&BlockId::ENTRY)
        && rest.all(|value| {
            let opcode = function[value].opcode;
            !opcode.is_terminator() && opcode != Opcode::Phi && function.targets(value).is_empty()
        })
}

fn unmatched_phi(function: &Function) -> Option<ValueId> {
    let edges_from = |from| function.successors(from).iter().map(move |to| (to.0, from));
    let edges: Vec<_> = function.blocks().flat_map(edges_from).collect();
    let predecessors = Lists::new(function.block_count(), &edges);
    let mut incoming = Vec::new();
    function.blocks().flat_map(|block| function.phis(block)).find(|&phi| {
        incoming.clear();
        incoming.extend(function.incoming(phi).map(|(value, from)| (from, value)));
        incoming.sort_unstable();
        incoming.iter().map(|pair| &pair.0).ne(&predecessors[function[phi].block.index()])
            || incoming.windows(2).any(|two| two[0].0 == two[1].0 && two[0].1 != two[1].1)
            || function[phi].block == BlockId::ENTRY
    })
}

fn is_typed(function: &Function, signature: &Signature, value: ValueId) -> bool {
    let (opcode, result) = (function[value].opcode, function.ty(value));
    let operands = function.operands(value);
    let operand = |position: usize| function.ty(operands[position]);
    let is_int = |ty: &Type| ty.scalar().width().is_some();
    let is_pointer = |ty: &Type| ty.scalar().address_space().is_some();
    let has_result = || {
        let types: SmallVec<[&Type; 3]> = (0..operands.len()).map(operand).collect();
        opcode.result_type(&types).as_ref() == Some(result)
    };
    match opcode {
        _ if opcode.is_cast() => opcode.can_cast(operand(0), result),
        _ if opcode.is_binary() => has_result(),
        Opcode::ICmp | Opcode::Select | Opcode::ExtractElement | Opcode::InsertElement => {
            has_result()
        }
        Opcode::ShuffleVector => has_result() && function.constant(operands[2]).is_some(),
        Opcode::GetElementPtr => {
            let fits = |ty: &Type| ty.vector().is_none() || ty.has_shape_of(result);
            is_pointer(operand(0))
                && (1..operands.len()).all(|index| is_int(operand(index)) && fits(operand(index)))
        }
        Opcode::Alloca => operands.iter().all(|&count| function.ty(count).width().is_some()),
        Opcode::Load => operand(0).address_space().is_some(),
        Opcode::Store => operand(1).address_space().is_some(),
        Opcode::Ret if operands.is_empty() => signature.result.ty == Type::Void,
        Opcode::Ret => signature.result.ty == *operand(0),
        Opcode::Br => operands.is_empty() || *operand(0) == Type::BOOL,
        Opcode::Switch => {
            let mut cases = operands[1..].to_vec();
            cases.sort_unstable();
            let is_case =
                |&case: &ValueId| function.constant(case).is_some_and(|it| it.is_number());
            operand(0).width().is_some()
                && cases.iter().all(|case| function.ty(*case) == operand(0) && is_case(case))
                && cases.windows(2).all(|two| two[0] != two[1])
        }
        _ => true,
    }
}
