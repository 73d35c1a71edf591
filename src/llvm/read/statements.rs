//! A function's body: labels, instructions, records and directives. An error costs one line.

use super::body::Body;
use super::instructions::Reading;
use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::wanted::Wanted;
use crate::llvm::ir::{
    Detail, Flags, Instruction, Opcode, OperandPlace, Run, Type, UNKNOWN_NODE, UseOrder,
};
use crate::report::Code;
use crate::text::Span;

/// How far the current block has got.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Block {
    /// Before the first, or after a terminator.
    Closed,
    Open,
    /// Its last statement is not understood, and may be a terminator.
    Unsure,
}

impl<'a> Parser<'a> {
    pub fn body(&mut self) -> &mut Body<'a> {
        self.body.as_mut().expect("instructions are read only in a body")
    }

    /// From after `{` up to and with `}`.
    pub fn statements(&mut self) {
        let (mut block, mut follows_error) = (Block::Closed, false);
        loop {
            crate::prove::checkpoint();
            let (token, errors) = (self.token, self.errors.len());
            let is_last = self.at(b'}') && (!follows_error || self.peek().kind == Kind::End);
            let remarks = self.remarks.len();
            if is_last && self.body().function.blocks.is_empty() && !follows_error {
                let _ = self.expected::<()>("a terminator such as `br` or `ret`");
            }
            let result = match token.kind {
                _ if is_last => {
                    self.bump();
                    return;
                }
                Kind::End if follows_error => return,
                Kind::End => {
                    if self.previous.is_empty()
                        || self.text[self.previous.end as usize..].starts_with(':')
                    {
                        self.want(|| Wanted::Opcode);
                    }
                    return drop(self.expect(b'}'));
                }
                Kind::Label => {
                    self.bump();
                    self.body().begin_block(token.span);
                    block = Block::Open;
                    Ok(())
                }
                Kind::Record => self.debug_record(),
                Kind::Word if self.word() == "uselistorder" => self.use_order(),
                Kind::Word | Kind::Assigned | Kind::Local => {
                    if block == Block::Closed {
                        self.body().begin_block(Span::at(token.span.start));
                    }
                    let (opcode, result) = self.instruction();
                    block = match opcode {
                        Opcode::Opaque => Block::Unsure,
                        _ if opcode.is_terminator() => Block::Closed,
                        _ => Block::Open,
                    };
                    result
                }
                Kind::Unclosed => self.expected("an instruction"),
                _ => self.expected_at(token.span, "an instruction"),
            };
            // The rest of a broken instruction of several lines would only repeat its error.
            let is_fresh = matches!(token.kind, Kind::Assigned | Kind::Label);
            if follows_error && !is_fresh {
                self.errors.truncate(errors);
                self.remarks.truncate(remarks);
            }
            follows_error = result.is_err() || follows_error && block == Block::Unsure && !is_fresh;
            if result.is_err() {
                if self.token.span == token.span {
                    self.bump();
                }
                while !self.at_next_statement() {
                    self.bump();
                }
            }
        }
    }

    fn at_next_statement(&self) -> bool {
        self.token.starts_line
            || self.token.kind == Kind::Assigned
            || self.at(b'}') && self.peek().kind == Kind::End
    }

    /// One that cannot be read is still added, as an opaque one, so that its name is defined.
    fn instruction(&mut self) -> (Opcode, Parsed<()>) {
        let start = self.token.span.start;
        let name = if self.token.kind == Kind::Word { Span::at(start) } else { self.bump() };
        let mut reading = Reading::new(self.body());
        let mut body = Span::at(self.token.span.start);
        let mut range_metadata = None;
        let result = (|| {
            if !name.is_empty() {
                self.expect(b'=')?;
            }
            body = Span::at(self.token.span.start);
            self.operation(&mut reading)?;
            self.options(&mut reading)?;
            body = self.since(body.start);
            while self.eat(b',') {
                let (kind, number) = self.attachment()?;
                let (opcode, node) = (reading.opcode, number.unwrap_or(UNKNOWN_NODE));
                // Of two attachments of one kind, the last counts.
                match (&*kind, opcode) {
                    ("!range", Opcode::Load | Opcode::Call | Opcode::Invoke) => {
                        range_metadata = Some(node);
                    }
                    // These make poison under a condition that is not modelled.
                    ("!range", _) | ("!align", Opcode::Load) => range_metadata = Some(UNKNOWN_NODE),
                    ("!llvm.loop", _)
                        if matches!(reading.detail, Detail::None | Detail::Loop(_)) =>
                    {
                        reading.detail = Detail::Loop(node);
                    }
                    ("!nonnull", Opcode::Load) => reading.flags |= Flags::NONNULL,
                    ("!noundef", Opcode::Load) => reading.flags |= Flags::NOUNDEF,
                    ("!invariant.load", Opcode::Load) => reading.flags |= Flags::INVARIANT_LOAD,
                    _ => {}
                }
            }
            Ok(())
        })();
        if result.is_err() {
            (reading.opcode, reading.ty, reading.detail) =
                (Opcode::Opaque, Type::Unknown, Detail::None);
            self.names_in_rest_of_line(false);
            body = self.since(body.start.min(self.previous.end));
        }
        if reading.ty == Type::Void && !name.is_empty() {
            let message =
                format!("expected an instruction with a result after `{} =`", self.source(name));
            // On a line of its own, the name begins an instruction that is cut short.
            let is_apart = self.source(Span::new(name.end, body.start)).contains(['\n', '\r']);
            let code = if is_apart { Code::Syntax } else { Code::Invalid };
            let _ = self.fail::<()>(code, name, message);
            reading.ty = Type::Unknown;
        }
        let (span, Reading { opcode, flags, ty, detail, first_operand, first_target, .. }) =
            (self.since(start), reading);
        let built = self.body();
        let operands = Run { start: first_operand, end: built.function.operands.len() as u32 };
        let targets = Run { start: first_target, end: built.function.target_spans.len() as u32 };
        let block = built.current_block();
        let instruction = Instruction {
            opcode,
            flags,
            block,
            span,
            body,
            detail,
            range_metadata,
            operands,
            targets,
        };
        built.add_instruction(instruction, ty, name);
        (opcode, result)
    }

    /// Takes the names in what is not understood as its operands and targets. It may follow
    /// lines while a bracket is open or a comma ends the line.
    pub fn names_in_rest_of_line(&mut self, follows_lines: bool) {
        let mut open = 0_u32;
        loop {
            let goes_on = follows_lines && (open > 0 || self.source(self.previous) == ",");
            match self.token.kind {
                Kind::End | Kind::Assigned | Kind::Unclosed => return,
                Kind::Label if self.token.starts_line => return,
                Kind::Sign(b'}') if self.peek().kind == Kind::End => return,
                _ if self.token.starts_line && !goes_on => return,
                Kind::Sign(b'(' | b'[' | b'{') => open += 1,
                Kind::Sign(b')' | b']' | b'}') => open = open.saturating_sub(1),
                Kind::Local if self.source(self.previous) == "label" => {
                    let span = self.token.span;
                    self.body().function.target_spans.push(span);
                }
                Kind::Local => {
                    let place = OperandPlace { span: self.token.span, ty: Span::default() };
                    self.body().add_named_operand(Type::Unknown, place);
                }
                _ => {}
            }
            self.bump();
        }
    }

    /// `uselistorder` and `uselistorder_bb`.
    pub fn use_order(&mut self) -> Parsed<()> {
        let is_of_block = self.word() == "uselistorder_bb";
        let start = self.bump().start;
        let constant = if is_of_block {
            self.block_address().map(|()| None)?
        } else {
            let ty = self.ty()?;
            self.mention(&ty)?
        };
        self.expect(b',')?;
        self.expect(b'{')?;
        self.list(b'}', |parser| parser.number::<u32>("an index").map(drop))?;
        self.use_orders.push(UseOrder { span: self.since(start), constant });
        Ok(())
    }
}
