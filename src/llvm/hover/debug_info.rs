//! Debug information as places in the source.

use std::iter::successors;

use super::node::{Node, string};
use crate::llvm::view::ModuleView;
use crate::prove::Cap;
use crate::report::Block;

const CHAIN: Cap = Cap::new(256, "scopes or inlined calls around a source location");

/// A location with the calls into which it was inlined, or the declaration that a node stands for.
pub fn decoded<'a>(module: &ModuleView<'a>, node: &Node<'a>) -> Option<Block> {
    let what = match node.kind {
        "!DILocation" => return inlining_chain(module, node),
        "!DISubprogram" => "function",
        "!DILocalVariable" if node.field("arg").is_some_and(|it| it != "0") => "parameter",
        "!DILocalVariable" | "!DIGlobalVariable" => "variable",
        "!DIGlobalVariableExpression" => {
            let variable =
                node.follow(module, "var").filter(|it| it.kind == "!DIGlobalVariable")?;
            return decoded(module, &variable);
        }
        _ => return None,
    };
    let name = string(node.field("name")?)?;
    let place = place(module, node, node).map(|place| format!(" at {place}")).unwrap_or_default();
    Some(Block::Code(format!("{what} {name}{place}")))
}

fn inlining_chain<'a>(module: &ModuleView<'a>, innermost: &Node<'a>) -> Option<Block> {
    let mut lines = vec![location(module, innermost)?];
    let caller = |callee: &Node<'a>| callee.follow(module, "inlinedAt");
    for call in CHAIN.take(successors(caller(innermost), caller)) {
        lines.push(format!("inlined at {}", location(module, &call)?));
    }
    Some(Block::Code(lines.join("\n")))
}

/// Such as `a.c:5:9 in pick`.
pub fn location<'a>(module: &ModuleView<'a>, location: &Node<'a>) -> Option<String> {
    let scope = location.follow(module, "scope")?;
    let place = place(module, &scope, location)?;
    let mut scopes = CHAIN.take(successors(Some(scope), |inner| inner.follow(module, "scope")));
    let function = scopes.find(|scope| scope.kind == "!DISubprogram");
    let name = function.and_then(|function| string(function.field("name")?));
    Some(place + &name.map(|name| format!(" in {name}")).unwrap_or_default())
}

/// The file of `scope`, with the line and column of `node`. Zero stands for none.
fn place<'a>(module: &ModuleView<'a>, scope: &Node<'a>, node: &Node<'a>) -> Option<String> {
    let file = string(scope.follow(module, "file")?.field("filename")?)?;
    Some(match ["line", "column"].map(|name| node.field(name).filter(|&number| number != "0")) {
        [Some(line), Some(column)] => format!("{file}:{line}:{column}"),
        [Some(line), None] => format!("{file}:{line}"),
        [None, _] => format!("{file} (no line)"),
    })
}
