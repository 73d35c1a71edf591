//! Debug records, which tie values to the variables of the source.

use super::cursor::Cursor;
use super::expression::formula;
use super::node::Node;
use super::reference;
use crate::llvm::ir::{Function, Local, ValueId};
use crate::llvm::read::Kind;
use crate::llvm::view::ModuleView;
use crate::report::{Block, Prose, prose};

/// After inlining, one value may be dozens of variables.
const MOST_NAMED: usize = 3;

/// `#dbg_value(...)` and its like, or the call of an intrinsic that older LLVM writes for it.
struct Record<'a> {
    /// The operands, without the word `metadata`.
    operands: Vec<&'a str>,
    /// Its first operand is the variable's address, not its value.
    is_declaration: bool,
}

impl<'a> Record<'a> {
    /// `start` is that of the record's name.
    fn read(text: &'a str, start: usize) -> Option<Self> {
        let name =
            text[start..].strip_prefix("#dbg_").or(text[start..].strip_prefix("@llvm.dbg."))?;
        let is_declaration = name.starts_with("declare(");
        let is_known = is_declaration || name.starts_with("value(") || name.starts_with("assign(");
        let entries = is_known.then(|| Node::read(text, "", start))??.entries.into_iter();
        let operands = entries.map(|it| it.strip_prefix("metadata ").unwrap_or(it)).collect();
        Some(Self { operands, is_declaration })
    }

    /// The variable, or the part of it that the record is about; and the operations that compute it.
    fn variable(&self, module: &ModuleView<'_>) -> Option<(Prose, Vec<&'a str>)> {
        let name = Node::find(module, self.operands.get(1)?)?.own_name()?;
        let operations = Node::read(self.operands.get(2)?, "", 0)?.entries;
        let [computing @ .., "DW_OP_LLVM_fragment", first, count] = &operations[..] else {
            return Some((prose!("`{}`", name), operations));
        };
        let (first, count) = (first.parse::<u64>().ok()?, count.parse::<u64>().ok()?);
        let last = first.checked_add(count.checked_sub(1)?)?;
        Some((prose!("bits {} to {} of `{}`", first, last, name), computing.to_vec()))
    }

    fn sentence(&self, module: &ModuleView<'_>) -> Option<Prose> {
        let ((variable, operations), value) = (self.variable(module)?, *self.operands.first()?);
        let is_lost = |operand: &str| {
            operand.split([' ', ',', ')']).any(|word| matches!(word, "poison" | "undef"))
        };
        let lead = match (is_lost(value), self.operands.get(4..6), &operations[..]) {
            // An assignment has the variable's address too.
            (true, Some(&[address, "!DIExpression()"]), []) if !is_lost(address) => {
                prose!("`{}` points to ", address)
            }
            (true, None, _) => prose!("From here on, a debugger has no value for "),
            (true, ..) => return None,
            (_, _, []) if self.is_declaration => prose!("`{}` points to ", value),
            _ if self.is_declaration => return None,
            (_, _, []) => prose!("From here on, `{}` is the value of ", value),
            _ => prose!("From here on, `{}` is the value of ", formula(value, &operations)?),
        };
        Some(lead.then(variable).then(prose!(".")))
    }

    /// What `value` is to the variable.
    fn role(&self, value: &str, module: &ModuleView<'_>) -> Option<Prose> {
        let is_at = |position: usize| {
            self.operands.get(position).is_some_and(|it| it.rsplit(' ').next() == Some(value))
        };
        let is_address = is_at(4) && self.operands.get(5) == Some(&"!DIExpression()");
        let variable = || Some(self.variable(module).filter(|it| it.1.is_empty())?.0);
        match is_at(0) {
            true if !self.is_declaration => variable(),
            false if !is_address => None,
            _ => Some(prose!("the address of ").then(variable()?)),
        }
    }
}

/// On a record, apart from the names in it.
pub fn hover(module: &ModuleView<'_>, cursor: &Cursor<'_>) -> Option<Vec<Block>> {
    if matches!(cursor.kind, Kind::Local | Kind::Label) || cursor.instruction.is_some() {
        return None;
    }
    let (text, name) = (&*cursor.item.text, cursor.last_of(Kind::Record)?);
    let said = Record::read(text, name.start as usize)
        .and_then(|it| it.sentence(module))
        .map(Block::Paragraph);
    let word = match cursor.text() {
        word if word.starts_with("DW_OP_") => "!DIExpression",
        word if word.starts_with("!DI") => word,
        _ => &text[name],
    };
    let meaning = reference::debug_word(word).or_else(|| reference::debug_word(&text[name]))?;
    Some(said.into_iter().chain(meaning.of(word)).collect())
}

/// Which variables of the source a value is.
pub fn variables(function: &Function, value: ValueId, module: &ModuleView<'_>) -> Option<Prose> {
    let (text, name) = (&*function.text, function.name(value));
    let mut roles = Vec::new();
    for mention in function.mentions.iter().filter(|it| it.local == Local::Value(value)) {
        let before = &text[..mention.span.start as usize];
        let line = before.rfind(['\n', '\r']).map_or(0, |end| end + 1);
        let start = before[line..].rfind("#dbg_").or_else(|| before[line..].rfind("@llvm.dbg."));
        let record = start.and_then(|start| Record::read(text, line + start));
        roles.extend(record.and_then(|it| it.role(&name, module)).filter(|it| !roles.contains(it)));
        if roles.len() == MOST_NAMED {
            break;
        }
    }
    (!roles.is_empty()).then(|| {
        prose!("In the source it is ").then(Prose::join(roles, ", and ")).then(prose!("."))
    })
}
