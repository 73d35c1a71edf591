//! Metadata in words: aliasing types, ranges, branch weights and the properties of loops.

use std::iter::successors;

use super::cursor::Cursor;
use super::node::{Node, integer, string};
use super::{debug_info, reference, source};
use crate::llvm::ir::{BlockId, Opcode};
use crate::llvm::read::Kind;
use crate::llvm::view::ModuleView;
use crate::prove::Cap;
use crate::report::{Block, Prose, prose};
use crate::text::demangled;

const MOST_SCOPES: usize = 6;
const TYPE_DEPTH: Cap = Cap::new(64, "types above a type of alias analysis");

/// Of the kind in an attachment such as `!tbaa !3`: what the node says, and what the kind is for.
pub fn of_kind(module: &ModuleView<'_>, cursor: &Cursor<'_>) -> Option<Vec<Block>> {
    let (Kind::Node, reference) = cursor.next() else { return None };
    let mut blocks = Vec::from_iter(decoded(module, cursor, cursor.text(), reference));
    if cursor.text() != "!dbg" || blocks.is_empty() {
        blocks.extend(reference::attachment(cursor.text())?.of(cursor.text()));
    }
    Some(blocks)
}

/// Of a node's number. Where an attached node says nothing by itself, its kind does.
pub fn of_node(module: &ModuleView<'_>, cursor: &Cursor<'_>) -> Vec<Block> {
    let is_definition = cursor.span == cursor.item.name;
    let kind = cursor.earlier().next().filter(|it| it.0 == Kind::MetadataName && !is_definition);
    let kind = kind.map_or("", |(_, kind)| kind);
    match decoded(module, cursor, kind, cursor.text()) {
        Some(block) => vec![block],
        None => reference::attachment(kind).map(|meaning| meaning.of(kind)).unwrap_or_default(),
    }
}

/// Of any other token in the definition of a node.
pub fn of_definition(module: &ModuleView<'_>, cursor: &Cursor<'_>) -> Option<Vec<Block>> {
    let symbol = string(cursor.text()).and_then(|text| demangled(&text)).map(Block::Code);
    let name = Node::of_item(cursor.item).map(|node| node.name);
    Some(vec![symbol.or_else(|| decoded(module, cursor, "", name?))?])
}

fn decoded(module: &ModuleView<'_>, at: &Cursor<'_>, kind: &str, name: &str) -> Option<Block> {
    let node = Node::find(module, name)?;
    match kind {
        _ if !node.kind.is_empty() => debug_info::decoded(module, &node),
        "!tbaa" => access_tag(module, &node).map(Block::Paragraph),
        "!range" => ranges(&node).map(Block::Paragraph),
        "!prof" => branch_weights(at, &node),
        "!llvm.loop" => loop_properties(module, &node),
        "!noalias" | "!alias.scope" => scopes(module, &node),
        "" => by_shape(module, &node),
        _ => None,
    }
}

/// A tuple that is not attached here, where its contents or its user tell what it is for.
fn by_shape<'a>(module: &ModuleView<'a>, node: &Node<'a>) -> Option<Block> {
    let is_flag =
        Node::find(module, "!llvm.module.flags").is_some_and(|it| it.entries.contains(&node.name));
    let title = |node: &Node<'_>| string(node.entries.first()?);
    let parent = |node: &Node<'a>| Node::find(module, node.entries.get(1)?);
    let is_tbaa = || {
        let root = TYPE_DEPTH.take(successors(parent(node), parent)).last();
        root.and_then(|root| title(&root)).is_some_and(|title| title.ends_with(" TBAA"))
    };
    let text = match node.entries[..] {
        [behaviour, key, value] if is_flag => {
            module_flag(integer(behaviour)?, &string(key)?, value)?
        }
        // A scope names itself too, and then its domain.
        [first, ..] if first == node.name => {
            let is_property = |it: &&str| {
                Node::find(module, it)
                    .and_then(|it| title(&it))
                    .is_some_and(|it| it.starts_with("llvm.loop."))
            };
            return node.entries.iter().any(is_property).then(|| loop_properties(module, node))?;
        }
        [_] if title(node).is_some_and(|title| title.ends_with(" TBAA")) => {
            prose!(
                "The root of the types of alias analysis. Types under different roots may overlap."
            )
        }
        _ if !is_tbaa() => return None,
        _ => match title(node) {
            None => access_tag(module, node)?,
            Some(name) => {
                prose!("The type `{}`, for type-based alias analysis.", source_type(&name))
            }
        },
    };
    Some(Block::Paragraph(text))
}

fn module_flag(behaviour: i128, key: &str, value: &str) -> Option<Prose> {
    let linking = match behaviour {
        1 => "fails if they differ",
        2 => "warns if they differ",
        4 => "takes this one",
        5 | 6 => "joins the lists",
        7 => "takes the greater",
        8 => "takes the lesser",
        _ => return None,
    };
    let flag = prose!("The module's flag `{}` is `{}`.", key, value);
    Some(flag.then(prose!(" Where another module has it too, linking {}.", linking)))
}

/// The inliner names a scope after the callee and its `noalias` parameter.
fn scopes(module: &ModuleView<'_>, list: &Node<'_>) -> Option<Block> {
    let scope = |entry: &&str| {
        let title = Node::find(module, entry)?.entries.iter().find_map(|entry| string(entry))?;
        let (symbol, parameter) = title.rsplit_once(": ")?;
        let callee = demangled(symbol).unwrap_or_else(|| symbol.to_owned());
        Some(prose!("`{}`: `{}` of `{}`", entry, parameter, callee))
    };
    let mut lines = list.entries.iter().take(MOST_SCOPES).map(scope).collect::<Option<Vec<_>>>()?;
    let others = list.entries.len() - lines.len();
    lines.extend((others > 0).then(|| prose!("and {} more", others)));
    (!lines.is_empty()).then_some(Block::List(lines))
}

fn access_tag(module: &ModuleView<'_>, tag: &Node<'_>) -> Option<Prose> {
    let &[base, accessed, offset, ..] = &tag.entries[..] else { return None };
    let name = |ty: &str| Node::find(module, ty)?.entries.iter().find_map(|entry| string(entry));
    let name = |ty| name(ty).map(|it| source_type(&it));
    Some(match base == accessed {
        true => prose!("An access of type `{}`.", name(accessed)?),
        false => prose!(
            "An access of type `{}`, at offset {} in `{}`.",
            name(accessed)?,
            integer(offset)?,
            name(base)?
        ),
    })
}

/// Clang names a C++ class by the symbol of its type's name, and `int**` as `p2 int`.
fn source_type(name: &str) -> String {
    let (depth, name) = match name.as_bytes() {
        [b'p', depth @ b'1'..=b'9', b' ', ..] => (usize::from(depth - b'0'), &name[3..]),
        _ => (0, name),
    };
    let readable = demangled(name);
    let ty = readable.as_deref().and_then(|it| it.strip_prefix("typeinfo name for "));
    ty.unwrap_or(name).to_owned() + &"*".repeat(depth)
}

fn ranges(node: &Node<'_>) -> Option<Prose> {
    let range = |pair: &[&str]| {
        let &[start, end] = pair else { return None };
        let width: u32 = start.split_whitespace().next()?.strip_prefix('i')?.parse().ok()?;
        interval(width, integer(start)?, integer(end)?)
    };
    let ranges = node.entries.chunks(2).map(range).collect::<Option<Vec<_>>>()?;
    (!ranges.is_empty()).then(|| {
        prose!("The value is ").then(Prose::join(ranges, " or ")).then(prose!(", or else poison."))
    })
}

/// The values from `start` up to but without `end`, which may wrap around.
pub fn interval(width: u32, start: i128, end: i128) -> Option<Prose> {
    let spare = 128_u32.checked_sub(width).filter(|&spare| spare < 128)?;
    let bounds = [start, end.wrapping_sub(1)];
    let signed = bounds.map(|bits| bits << spare >> spare);
    let unsigned = bounds.map(|bits| (bits << spare) as u128 >> spare);
    // Equal bounds hold no value.
    (start.wrapping_sub(end) << spare != 0).then(|| match (signed, unsigned) {
        ([first, last], _) if first <= last => prose!("in `[{}, {}]`", first, last),
        (_, [first, last]) if first <= last => prose!("in `[{}, {}]` unsigned", first, last),
        ([first, last], _) => prose!("outside `[{}, {}]`", last + 1, first - 1),
    })
}

fn branch_weights(at: &Cursor<'_>, node: &Node<'_>) -> Option<Block> {
    let (function, value) = at.in_function()?;
    string(node.entries.first()?).filter(|title| title == "branch_weights")?;
    // The weights are unsigned, and printed as signed.
    let weights = node.entries.iter().filter(|entry| string(entry).is_none());
    let weights = weights.map(|it| Some(integer(it)? as u32)).collect::<Option<Vec<_>>>()?;
    let ways: Vec<String> = match function[value].opcode {
        Opcode::Select => vec!["true".into(), "false".into()],
        _ => {
            function.targets(value).iter().map(|&to| target_name(at, to)).collect::<Option<_>>()?
        }
    };
    let total: f64 = weights.iter().copied().map(f64::from).sum();
    let way = |(way, &weight): (&String, &u32)| {
        let percent = match 100.0 * f64::from(weight) / total {
            share if 0.0 < share && share < 0.01 => "under 0.01".to_owned(),
            share if 99.99 < share && share < 100.0 => "over 99.99".to_owned(),
            share => format!("{share:.2}"),
        };
        prose!("`{}`: {}%, with weight {}", way, percent, weight)
    };
    (ways.len() == weights.len() && total > 0.0)
        .then(|| Block::List(ways.iter().zip(&weights).map(way).collect()))
}

fn target_name(at: &Cursor<'_>, block: BlockId) -> Option<String> {
    let function = at.item.function().filter(|it| block.index() < it.block_count())?;
    Some(function.block_name(block))
}

fn loop_properties(module: &ModuleView<'_>, node: &Node<'_>) -> Option<Block> {
    let (mut lines, mut ends) = (Vec::new(), ["begins", "ends"].into_iter());
    for &entry in node.entries.iter().filter(|&&entry| entry != node.name) {
        let line = Node::find(module, entry).and_then(|entry| match entry.kind {
            "!DILocation" => {
                let (end, place) = (ends.next()?, source::place(module, &entry)?);
                Some(prose!("The loop {} at `{}`.", end, place))
            }
            _ => loop_property(&entry),
        });
        lines.push(line.unwrap_or_else(|| prose!("`{}`", entry)));
    }
    (!lines.is_empty()).then_some(Block::List(lines))
}

fn loop_property(property: &Node<'_>) -> Option<Prose> {
    let name = string(property.entries.first()?)?;
    let argument = property.entries.get(1).and_then(|entry| integer(entry));
    Some(match (name.strip_prefix("llvm.loop.").unwrap_or_default(), argument) {
        ("mustprogress", _) => prose!("It must end or have an observable effect."),
        ("isvectorized", Some(1)) => prose!("The vectoriser is done with it."),
        ("vectorize.enable", Some(0)) => prose!("It is not to be vectorised."),
        ("vectorize.enable", Some(1)) => prose!("It is to be vectorised."),
        ("vectorize.width", Some(lanes @ 1..)) => prose!("Its vector width is to be {}.", lanes),
        ("interleave.count", Some(count @ 1..)) => {
            prose!("Its interleave count is to be {}.", count)
        }
        ("unroll.disable", _) => prose!("It is not to be unrolled."),
        ("unroll.runtime.disable", _) => {
            prose!("It is not to be unrolled for a trip count that is known only at run time.")
        }
        ("unroll.enable", _) => prose!("It is to be unrolled."),
        ("unroll.full", _) => prose!("It is to be unrolled completely."),
        ("unroll.count", Some(count)) => prose!("It is to be unrolled by a factor of {}.", count),
        ("estimated_trip_count", Some(count @ 1..)) => {
            prose!("Its trip count is estimated at {}.", count)
        }
        _ => prose!("`{}`", property.entries.join(", ")),
    })
}
