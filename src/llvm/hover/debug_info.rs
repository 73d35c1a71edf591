//! The nodes of debug information as the locations, declarations and types that they stand for.

use std::iter::successors;

use super::node::{Node, string};
use super::source;
use crate::llvm::constant::bytes;
use crate::llvm::view::ModuleView;
use crate::report::{Block, SourcePlace};

/// A type that is spelled with more pointers and qualifiers is not shown.
const DEEPEST_TYPE: u32 = 12;

pub fn decoded<'a>(module: &ModuleView<'a>, node: &Node<'a>) -> Option<Block> {
    let typed = |what: &str, field: &str| {
        let ty = node.follow(module, field).and_then(|ty| type_name(module, &ty, DEEPEST_TYPE));
        let name = node.own_name().unwrap_or_else(|| "without a name".into());
        Some(format!("{what} {name}{}", ty.map_or(String::new(), |ty| format!(": {ty}"))))
    };
    let mut text = match (node.kind, node.field("tag").unwrap_or_default()) {
        ("!DILocation", _) => {
            let lines: Vec<_> = SourcePlace::lines(&source::chain(module, node)?).collect();
            return Some(Block::Code(lines.join("\n")));
        }
        ("!DIGlobalVariableExpression", _) => {
            let variable = node.follow(module, "var").filter(|it| it.kind == "!DIGlobalVariable");
            return decoded(module, &variable?);
        }
        ("!DISubprogram", _) => format!("function {}", node.own_name()?),
        ("!DIFile", _) => format!("file {}", source::file(node)?.path()?),
        ("!DICompileUnit", _) => {
            let (file, producer) = (node.follow(module, "file")?, node.field("producer")?);
            let (path, producer) = (source::file(&file)?.file, string(producer)?);
            return Some(Block::Code(format!("unit {path}, compiled by {producer}")));
        }
        ("!DINamespace", _) => format!("namespace {}", qualified_name(module, node)),
        ("!DIEnumerator", _) => {
            format!("enumerator {} = {}", node.own_name()?, node.field("value")?)
        }
        ("!DISubrange", _) => format!("dimension of {} elements", node.number("count")?),
        ("!DILabel", _) => format!("label {}", node.own_name()?),
        ("!DITemplateTypeParameter", _) => typed("type parameter", "type")?,
        ("!DILexicalBlock" | "!DILexicalBlockFile", _) => "scope".into(),
        ("!DILocalVariable", _) if node.number("arg") > Some(0) => typed("parameter", "type")?,
        ("!DILocalVariable" | "!DIGlobalVariable", _) => typed("variable", "type")?,
        ("!DIDerivedType", "DW_TAG_member") => typed("field", "baseType")?,
        ("!DIDerivedType", "DW_TAG_typedef") => typed("typedef", "baseType")?,
        ("!DIBasicType" | "!DIDerivedType" | "!DICompositeType" | "!DISubroutineType", _) => {
            format!("type {}", type_name(module, node, DEEPEST_TYPE)?)
        }
        _ => return None,
    };
    text.extend(source::place(module, node).map(|place| format!(" at {place}")));
    text.extend(extent(node).map(|extent| format!("  ; {extent}")));
    Some(Block::Code(text))
}

/// With the namespaces around it.
fn qualified_name<'a>(module: &ModuleView<'a>, namespace: &Node<'a>) -> String {
    let outer = |it: &Node<'a>| it.follow(module, "scope").filter(|it| it.kind == "!DINamespace");
    let named = |it: &Node<'_>| it.own_name().unwrap_or_else(|| "(anonymous)".into());
    let around = source::CHAIN.take(successors(outer(namespace), outer));
    around.fold(named(namespace), |inner, it| format!("{}::{inner}", named(&it)))
}

/// The size of a type, or the size and the offset of a field.
fn extent(node: &Node<'_>) -> Option<String> {
    let (size, offset) = (node.number("size")?, node.number("offset").unwrap_or(0));
    let is_field = node.field("tag") == Some("DW_TAG_member");
    Some(match (size % 8 == 0 && offset % 8 == 0, is_field) {
        (true, true) => format!("{} at offset {}", bytes((size / 8).into()), offset / 8),
        (true, false) => bytes((size / 8).into()),
        (false, true) => format!("bits {offset} to {}", offset.checked_add(size)?.checked_sub(1)?),
        (false, false) => format!("{size} bits"),
    })
}

/// With each qualifier after what it is about, as in `char const*`.
fn type_name<'a>(module: &ModuleView<'a>, node: &Node<'a>, depth: u32) -> Option<String> {
    if let Some(name) = node.own_name() {
        return Some(name);
    }
    let depth = depth.checked_sub(1)?;
    let named = |reference: &str| match reference {
        "null" => Some("void".to_owned()),
        _ => type_name(module, &Node::find(module, reference)?, depth),
    };
    if node.kind == "!DISubroutineType" {
        // The types in a signature get few levels, since each could be a signature again.
        let types = node.follow(module, "types").filter(|_| depth + 1 == DEEPEST_TYPE)?;
        let (result, parameters) = types.entries.split_first()?;
        let parameter = |&it: &&str| if it == "null" { Some("...".into()) } else { named(it) };
        let parameters = parameters.iter().map(parameter).collect::<Option<Vec<_>>>()?;
        return Some(format!("{} ({})", named(result)?, parameters.join(", ")));
    }
    let suffix = match node.field("tag")?.strip_prefix("DW_TAG_")? {
        "pointer_type" => "*",
        "reference_type" => "&",
        "rvalue_reference_type" => "&&",
        "const_type" => " const",
        "volatile_type" => " volatile",
        "restrict_type" => " restrict",
        "array_type" if node.field("flags").is_none() => {
            let count = |range: &&str| Node::find(module, range)?.number("count");
            let counts = node
                .follow(module, "elements")?
                .entries
                .iter()
                .map(count)
                .map(|count| count.map_or("[]".to_owned(), |count| format!("[{count}]")))
                .collect::<String>();
            return Some(named(node.field("baseType")?)? + &counts);
        }
        _ => return None,
    };
    Some(named(node.field("baseType")?)? + suffix)
}
