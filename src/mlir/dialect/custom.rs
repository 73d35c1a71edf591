//! Decodes the custom form, by following the pieces of an operation's syntax.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::attributes::{self, Dictionary, read_dictionary, short_value, unit_value};
use super::cursor::{Cursor, Mismatch, Read, require, understood};
use super::description::{Piece, Variable};
use super::generic::read_function_type;
use super::ranges::{any_assumption, assumption};
use super::record::{AttributeValue, DYNAMIC, Record, Use};
use super::typing::{Stated, Typing};
use super::verify::disagreement;
use super::{Known, Type, table};
use crate::mlir::syntax::{At, Kind};

pub fn decode<'a>(record: &mut Record<'a>, typing: &mut Typing<'a>) -> Read<()> {
    let (tree, syntax) = (record.tree, record.grammar.syntax);
    let op = tree.op(record.id);
    let mut cursor = Cursor::new(tree, op.name + 1..op.end);
    let mut decoder = Decoder { record, typing, regions: 0 };
    decoder.pieces(&mut cursor, syntax)?;
    cursor.skip_location();
    if cursor.kind() != Kind::End {
        return cursor.fail("the end of the operation");
    }
    require(decoder.regions == op.regions.len())
}

struct Decoder<'r, 'a> {
    record: &'r mut Record<'a>,
    typing: &'r mut Typing<'a>,
    /// How many regions have been passed.
    regions: usize,
}

impl Decoder<'_, '_> {
    fn pieces(&mut self, cursor: &mut Cursor<'_>, pieces: &[Piece]) -> Read<()> {
        pieces.iter().try_for_each(|piece| self.piece(cursor, piece))
    }

    fn piece(&mut self, cursor: &mut Cursor<'_>, piece: &Piece) -> Read<()> {
        let (tree, grammar) = (self.record.tree, self.record.grammar);
        match *piece {
            Piece::Word(word) => cursor.expect_word(word)?,
            Piece::Mark(mark, what) => _ = cursor.expect(Kind::Mark(mark), what)?,
            Piece::Arrow => _ = cursor.expect(Kind::Arrow, "`->`")?,
            Piece::Sets(word, name) => {
                cursor.expect_word(word)?;
                self.record.set(name, unit_value(understood(grammar.attribute(name))?));
            }
            Piece::Value(name) => {
                let implied = self.record.variable(Variable::T);
                let value = short_value(cursor, understood(grammar.attribute(name))?, implied)?;
                self.record.set(name, value);
            }
            Piece::Dictionary => {
                if let Some(open) = cursor.take(Kind::Open(b'{')) {
                    read_dictionary(self.record, tree.inside(open), Dictionary::Attributes)?;
                }
            }
            Piece::Traits => match cursor.take(Kind::Attribute) {
                Some(_) => self.record.is_modelled = false,
                None => self.piece(cursor, &Piece::Dictionary)?,
            },
            Piece::Operand(group) => self.operand(cursor, group)?,
            Piece::Operands(_) if cursor.kind() == Kind::End => {}
            Piece::Operands(group) => cursor.some(|cursor| self.operand(cursor, group))?,
            Piece::Mixed(name, group) => self.mixed(cursor, name, group)?,
            Piece::Expressions(name, group) => self.expressions(cursor.rest(), name, group)?,
            Piece::Applied(name, group) => self.applied(cursor, name, group)?,
            Piece::Bound(name, group, keyword) => self.bound(cursor, name, group, keyword)?,
            Piece::Assumed(name, group) => self.assumed(cursor, name, group)?,
            Piece::Typed(group) => self.typed(cursor, group)?,
            Piece::Successor(group) => {
                self.record.successors.push(cursor.expect(Kind::Label, "a block")?);
                if let Ok(mut arguments) = cursor.enter(b'(') {
                    self.typed(&mut arguments, group)?;
                    arguments.finish()?;
                }
            }
            Piece::Symbol => _ = cursor.expect(Kind::Symbol, "a symbol")?,
            Piece::Type(variable) => self.bind(variable, cursor.ty()?)?,
            Piece::TypeBefore(variable, next) => {
                let mut ahead = *cursor;
                let at = ahead.ty()?;
                self.piece(&mut ahead, next)?;
                *cursor = ahead;
                self.bind(variable, at)?;
            }
            Piece::LastType(group, variable) => self.last_type(cursor, group, variable)?,
            Piece::Implied(variable, width) => {
                let implied = Stated { ty: Type::Integer(width), at: self.record.name() };
                self.record.variables[variable as usize] = Some(implied);
            }
            Piece::FunctionType => read_function_type(self.record, cursor, self.typing, 0)?,
            Piece::ResultTypes => self.result_types(cursor)?,
            Piece::Argument => self.argument(cursor)?,
            Piece::Arguments => cursor.each(|cursor| self.argument(cursor))?,
            Piece::TypedArguments => cursor.each(|cursor| self.typed_argument(cursor))?,
            Piece::ShortRegion(name) => self.short_region(cursor, name)?,
            Piece::Initialized(group) => cursor.each(|cursor| {
                self.argument(cursor)?;
                cursor.expect(Kind::Mark(b'='), "`=` and a value")?;
                self.operand(cursor, group)
            })?,
            Piece::Region => {
                let open = cursor.expect(Kind::Open(b'{'), "`{` and a body")?;
                let region = understood(tree.op(self.record.id).regions.get(self.regions))?;
                require(tree.region(*region).content.start == open + 1)?;
                self.regions += 1;
            }
            Piece::Within(bracket, pieces) => {
                let mut inside = cursor.enter(bracket)?;
                self.pieces(&mut inside, pieces)?;
                inside.finish_list()?;
            }
            Piece::Optional(pieces) => self.either(cursor, pieces, &[])?,
            Piece::Either(first, second) => self.either(cursor, first, second)?,
            Piece::Strict(pieces) => self.pieces(cursor, pieces).map_err(|error| match error {
                Mismatch::Expected { what, at, .. } if at == cursor.at => {
                    Mismatch::Expected { what, at, is_certain: true }
                }
                other => other,
            })?,
            Piece::Unless(kind) => require(cursor.kind() != kind)?,
        }
        Ok(())
    }

    fn either(&mut self, cursor: &mut Cursor<'_>, first: &[Piece], second: &[Piece]) -> Read<()> {
        let start = cursor.at;
        match self.pieces(cursor, first) {
            Err(_) if cursor.at == start => self.pieces(cursor, second),
            read => read,
        }
    }

    /// A variable may be written twice.
    fn bind(&mut self, variable: Variable, at: At) -> Read<()> {
        let stated = self.typing.read(at);
        match self.record.variable(variable) {
            Some(first) if first.ty.agrees(&stated.ty) => {}
            Some(first) => return Err(disagreement(self.record, &first.ty, &stated)),
            None => self.record.variables[variable as usize] = Some(stated),
        }
        Ok(())
    }

    fn last_type(&mut self, cursor: &mut Cursor<'_>, group: &str, variable: Variable) -> Read<()> {
        let tree = self.record.tree;
        let tokens = cursor.rest().start..tree.without_location(self.record.id).end;
        for at in tokens.clone().filter(|&at| tree.kind(at) == Kind::Value) {
            self.add_operand(at, group);
        }
        let is_before_type = |&at: &At| matches!(tree.word(at), ":" | "," | "->" | "to");
        let at = understood(tree.outermost(tokens.clone()).filter(is_before_type).last())? + 1;
        require(matches!(tree.kind(at), Kind::Word | Kind::Type))?;
        require(tree.type_at(at).end == tokens.end)?;
        self.bind(variable, at)
    }

    fn typed(&mut self, cursor: &mut Cursor<'_>, group: &str) -> Read<()> {
        let (first, mut types) = (self.record.operands.len(), SmallVec::<[At; 4]>::new());
        cursor.some(|cursor| self.operand(cursor, group))?;
        cursor.expect(Kind::Mark(b':'), "`:` and a type")?;
        cursor.some(|cursor| cursor.ty().map(|at| types.push(at)))?;
        self.record.annotate(first, &types, types[0], self.typing)
    }

    fn add_operand(&mut self, at: At, group: &str) {
        let group = self.record.grammar.group(group);
        self.record.operands.push(Use { at, group, ty: None });
    }

    fn operand(&mut self, cursor: &mut Cursor<'_>, group: &str) -> Read<()> {
        self.add_operand(cursor.expect(Kind::Value, "an operand")?, group);
        Ok(())
    }

    fn argument(&mut self, cursor: &mut Cursor<'_>) -> Read<()> {
        self.record.arguments.push(cursor.expect(Kind::Value, "the loop's variable")?);
        cursor.skip_location();
        Ok(())
    }

    fn typed_argument(&mut self, cursor: &mut Cursor<'_>) -> Read<()> {
        let (tree, at) = (cursor.tree, cursor.expect(Kind::Value, "an argument")?);
        cursor.expect(Kind::Mark(b':'), "`:` and a type")?;
        let stated = self.typing.read(cursor.ty()?);
        cursor.skip_location();
        require(!tree.is_use(at))?;
        self.record.arguments.push(at);
        self.typing.unify(at, tree.value(at), &stated)
    }

    /// Flags may follow the name. With them, the parser has taken the braces for a region.
    fn short_region(&mut self, cursor: &mut Cursor<'_>, name: &'static str) -> Read<()> {
        let (tree, mut inside) = (cursor.tree, cursor.enter(b'{')?);
        let first = inside.expect(Kind::Word, "an operation")?;
        let regions = &tree.op(self.record.id).regions;
        self.regions +=
            regions.iter().filter(|&&it| tree.region(it).content.start == first).count();
        let is_flags =
            |entry: Range<At>| matches!(tree.word(entry.start), "fastmath" | "overflowFlags");
        let has_only_flags = tree.list(inside.group(b'{').unwrap_or_default()).all(is_flags);
        match table::find(tree.word(first)).filter(|_| has_only_flags) {
            Some(entry) => self.record.set(name, AttributeValue::Keywords(smallvec![entry.name])),
            None => self.record.is_modelled = false,
        }
        inside.finish()
    }

    fn mixed(&mut self, cursor: &mut Cursor<'_>, name: &'static str, group: &str) -> Read<()> {
        let mut numbers = SmallVec::new();
        cursor.each(|cursor| {
            numbers.push(match cursor.kind() {
                Kind::Value => self.operand(cursor, group).map(|()| DYNAMIC)?,
                _ => understood(cursor.integer()?.try_into().ok().filter(|&n| n != DYNAMIC))?,
            });
            Ok(())
        })?;
        self.record.set(name, AttributeValue::Integers(numbers));
        Ok(())
    }

    fn expressions(&mut self, tokens: Range<At>, name: &'static str, group: &str) -> Read<()> {
        let tree = self.record.tree;
        let values = || tokens.clone().filter(|&at| tree.kind(at) == Kind::Value);
        for at in values() {
            // MLIR's parser takes `%r` and `%r#1` for one operand here, or fails on the second.
            let is_namesake =
                |other: At| other != at && tree.bare_name(other) == tree.bare_name(at);
            require(!tree.word(at).contains('#') || !values().any(is_namesake))?;
            self.add_operand(at, group);
        }
        self.record.set(name, AttributeValue::Expressions(tokens));
        Ok(())
    }

    fn applied(&mut self, cursor: &mut Cursor<'_>, name: &'static str, group: &str) -> Read<()> {
        let (tree, map) = (cursor.tree, attributes::map(cursor)?);
        let start = cursor.at;
        // XLA leaves out a list that is empty.
        if self.record.known() != Known::ApplyIndexing || cursor.kind() == Kind::Open(b'(') {
            let open = cursor.expect(Kind::Open(b'('), "`(` and the operands")?;
            Cursor::new(tree, tree.inside(open)).each(|cursor| self.operand(cursor, group))?;
        }
        if let Ok(mut symbols) = cursor.enter(b'[') {
            symbols.each(|cursor| self.operand(cursor, group))?;
        }
        self.record.set(name, AttributeValue::Map(map, Some(start..cursor.at)));
        Ok(())
    }

    fn bound(
        &mut self,
        cursor: &mut Cursor<'_>,
        name: &'static str,
        group: &str,
        keyword: &str,
    ) -> Read<()> {
        cursor.take_word(keyword);
        let start = cursor.at;
        match cursor.kind() {
            Kind::Word | Kind::Attribute => return self.applied(cursor, name, group),
            Kind::Value => _ = cursor.take(Kind::Value),
            Kind::Number | Kind::Mark(b'-') => require(i64::try_from(cursor.integer()?).is_ok())?,
            _ => return cursor.fail("a number or an operand"),
        }
        self.expressions(start..cursor.at, name, group)
    }

    fn assumed(&mut self, cursor: &mut Cursor<'_>, name: &'static str, group: &str) -> Read<()> {
        let mut all = Vec::new();
        cursor.some(|cursor| {
            self.operand(cursor, group)?;
            all.push(match cursor.enter(b'[') {
                Ok(cases) => any_assumption(cases)?,
                Err(_) => assumption(cursor)?,
            });
            Ok(())
        })?;
        self.record.set(name, AttributeValue::Assumptions(all));
        Ok(())
    }

    fn result_types(&mut self, cursor: &mut Cursor<'_>) -> Read<()> {
        let (typing, results) = (&mut *self.typing, &mut self.record.results);
        let one =
            |cursor: &mut Cursor<'_>| cursor.ty().map(|at| results.push(Some(typing.read(at))));
        match cursor.enter(b'(') {
            Ok(mut list) => list.each(one),
            Err(_) => cursor.some(one),
        }
    }
}
