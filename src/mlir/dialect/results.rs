//! The result types of operations that have no grammar in the table, but whose custom form is known
//! to state them. They are only shown: no fact and no error rests on them.

use std::ops::Range;

use super::cursor::Cursor;
use super::words::{is_operation, is_type};
use super::{Size, Type};
use crate::mlir::syntax::{At, Kind, OpId, Origin, Tree, Value};

/// Where an operation's text has the types of its results.
#[derive(Clone, Copy)]
enum Place {
    AfterArrow,
    AfterColon,
    /// After this keyword, among the types.
    AfterWord(&'static str),
    /// The element of the vector after the colon.
    Element,
    /// That vector, with as many rows as the list in brackets has entries.
    Shuffled,
    /// The member of the aggregate after the colon, at the position in brackets.
    Member,
    /// `i1`, in the shape of the type after the colon.
    Truth,
    /// The type after the colon, and then `i1`.
    WithValidity,
}

/// A name that ends in a dot stands for all that begin with it.
const PLACES: [(Place, &str); 9] = [
    (
        Place::AfterArrow,
        "scf.index_switch scf.execute_region func.call_indirect linalg. tensor.pack tensor.unpack \
         tensor.gather tensor.scatter memref.extract_strided_metadata memref.alloca_scope \
         gpu.all_reduce gpu.subgroup_reduce gpu.warp_execute_on_lane_0 llvm.alloca llvm.call \
         llvm.call_intrinsic llvm.getelementptr llvm.inline_asm llvm.intr. llvm.invoke llvm.load \
         flow.dispatch flow.dispatch.region flow.dispatch.tensor.load flow.dispatch.workgroups \
         hal.tensor.export hal.tensor.import iree_tensor_ext.compute_barrier.end \
         iree_tensor_ext.compute_barrier.start iree_tensor_ext.dispatch.tensor.load \
         stream.async.dispatch stream.binding.subspan util.call vm.call vm.call.variadic",
    ),
    (
        Place::AfterColon,
        "gpu.dynamic_shared_memory gpu.subgroup_broadcast math.clampf math.fpowi \
         llvm.fneg llvm.freeze llvm.frem llvm.insertelement llvm.insertvalue llvm.mlir.addressof \
         llvm.mlir.zero hal.buffer_usage hal.buffer_view.buffer hal.buffer_view.create \
         hal.buffer_view.dim hal.command_buffer.create hal.device.allocator hal.device.query \
         hal.element_type hal.encoding_type hal.executable.lookup hal.fence.await hal.fence.create \
         hal.memory_type stream.tensor.sizeof util.global.load util.null",
    ),
    (
        Place::AfterWord("to"),
        "llvm.addrspacecast llvm.fpext llvm.fptosi llvm.fptoui llvm.fptrunc llvm.inttoptr \
         llvm.ptrtoint llvm.sitofp llvm.uitofp",
    ),
    (Place::AfterWord("into"), "vector.expandload vector.scalable.insert"),
    (Place::Element, "llvm.extractelement vector.extractelement"),
    (Place::Shuffled, "llvm.shufflevector vector.shuffle"),
    (Place::Member, "llvm.extractvalue"),
    (Place::Truth, "llvm.fcmp"),
    (Place::WithValidity, "gpu.rotate gpu.shuffle"),
];

/// The words that may follow the result types. After another, such as `as`, the real ones may come.
const SEQUELS: [&str; 4] = ["attributes", "case", "default", "loc"];

pub fn written_type(tree: &Tree, value: Value) -> Option<String> {
    let definition = tree.definition(value);
    let Origin::Result(first) = definition.origin else { return None };
    (tree.is_balanced && value.number < tree.count_at(definition.at)).then_some(())?;
    let types = result_types(tree, definition.op)?;
    (types.len() == tree.result_count(definition.op) as usize).then_some(())?;
    types.into_iter().nth(first.checked_add(value.number)? as usize)
}

fn result_types(tree: &Tree, id: OpId) -> Option<Vec<String>> {
    let (op, name) = (tree.op(id), tree.written_name(id));
    let is_named = |it: &str| it == name || it.ends_with('.') && name.starts_with(it);
    let (place, _) = PLACES.into_iter().find(|it| it.1.split_whitespace().any(is_named))?;
    (is_operation(name) != Some(false)).then_some(())?;
    let after = |start: At, is_wanted: &dyn Fn(At) -> bool| {
        Some(tree.outermost(start..op.end).find(|&at| is_wanted(at))? + 1)
    };
    let colon = || after(op.name, &|at| tree.is_mark(at, b':'));
    let subject = || Cursor::new(tree, colon()?..op.end).ty().ok();
    let listed = || {
        let open = after(op.name, &|at| tree.is_open(at, b'['))? - 1;
        Some(tree.list(tree.inside(open)))
    };
    let start = match place {
        Place::AfterArrow => after(op.name, &|at| tree.kind(at) == Kind::Arrow)?,
        Place::AfterColon => colon()?,
        Place::AfterWord(word) => after(colon()?, &|at| tree.is_word(at, word))?,
        Place::Element => {
            return Some(vec![Type::at(tree, subject()?).shaped()?.element.to_string()]);
        }
        Place::Shuffled => {
            let ty = Type::at(tree, subject()?);
            let mut sizes = ty.sizes()?.to_vec();
            *sizes.first_mut().filter(|it| it.fixed().is_some())? =
                Size::Fixed(listed()?.count().try_into().ok()?);
            return Some(vec![Type::vector(&sizes, ty.element().clone()).to_string()]);
        }
        Place::Member => return Some(vec![member(tree, subject()?, listed()?)?]),
        Place::Truth => {
            let ty = Type::at(tree, subject()?);
            let is_spelled = matches!(ty.element(), Type::Float(_));
            return is_spelled.then(|| vec![ty.with_element(Type::BOOL).to_string()]);
        }
        Place::WithValidity => {
            return Some(vec![tree.one_line(tree.type_at(subject()?)), Type::BOOL.to_string()]);
        }
    };
    type_list(tree, start..op.end, tree.result_count(id) as usize)
}

/// The list in parentheses with which the tokens begin, or else their first `count` types.
fn type_list(tree: &Tree, tokens: Range<At>, count: usize) -> Option<Vec<String>> {
    let mut cursor = Cursor::new(tree, tokens);
    let mut starts = Vec::new();
    match cursor.group(b'(') {
        Ok(inside) => starts.extend(tree.list(inside).map(|it| it.start)),
        Err(_) => {
            while starts.len() < count {
                (starts.is_empty() || cursor.take(Kind::Mark(b',')).is_some()).then_some(())?;
                starts.push(cursor.ty().ok()?);
            }
        }
    }
    let ends_there = match cursor.kind() {
        Kind::Word => SEQUELS.contains(&tree.word(cursor.at)),
        kind => kind != Kind::Arrow,
    };
    let text = |at: At| {
        let is_spelled = tree.kind(at) == Kind::Type || is_type(tree.word(at));
        (ends_there && is_spelled).then(|| tree.one_line(tree.type_at(at)))
    };
    starts.into_iter().map(text).collect()
}

/// Inside a type of the `llvm` dialect, its other types are written without `!llvm.`.
fn member(tree: &Tree, mut at: At, position: impl Iterator<Item = Range<At>>) -> Option<String> {
    for index in position {
        let index = usize::try_from(tree.integer(index.start)?).ok()?;
        let inside = tree.is_open(at + 1, b'<').then(|| tree.inside(at + 1))?;
        at = match tree.word(at).trim_start_matches("!llvm.") {
            "struct" => {
                let open = tree.outermost(inside).find(|&it| tree.is_open(it, b'('))?;
                tree.list(tree.inside(open)).nth(index)?.start
            }
            "array" => tree.is_word(inside.start + 1, "x").then_some(inside.start + 2)?,
            _ => return None,
        };
    }
    let (text, word) = (tree.one_line(tree.type_at(at)), tree.word(at));
    match tree.kind(at) {
        Kind::Word if ["array", "ptr", "struct"].contains(&word) => Some(format!("!llvm.{text}")),
        Kind::Word => is_type(word).then_some(text),
        kind => (kind == Kind::Type).then_some(text),
    }
}
