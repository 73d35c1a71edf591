//! Regions of several blocks, and the branches between those.

use super::{Read, Reader, Unnamed};
use crate::program::{Block, Kind, Op, Target, Value};

impl Reader<'_> {
    /// `^b2` is the block at position 2.
    fn label(&mut self) -> Read<usize> {
        let position = self.tokens.word().strip_prefix("^b").and_then(|it| it.parse().ok());
        position.map_or_else(|| self.tokens.fail("no label"), Ok)
    }

    /// If `block` ends in a branch, that and all later blocks become its last operation.
    pub(super) fn later_blocks(&mut self, block: &mut Block) -> Read<()> {
        let Some(jump) = block.ops.pop_if(|op| matches!(op.kind, Kind::Jump { .. })) else {
            return Ok(());
        };
        let mut regions = vec![Block { ops: vec![jump], ..Block::default() }];
        while self.tokens.peek() != "}" {
            if self.label()? != regions.len() {
                return self.tokens.fail("a block is out of order");
            }
            let arguments = if self.tokens.peek() == "(" { self.parameters()? } else { Vec::new() };
            self.tokens.expect(":")?;
            regions.push(self.block(arguments)?);
        }
        block.ops.push(Op { regions, ..Op::new(Kind::Blocks, Vec::new()) });
        Ok(())
    }

    pub(super) fn jump(&mut self, has_condition: bool) -> Read<Unnamed> {
        let mut operands = Vec::new();
        if has_condition {
            operands.push(self.value()?);
            self.tokens.expect(",")?;
        }
        let targets = self.commas(|reader| {
            let (block, before) = (reader.label()?, operands.len());
            if reader.tokens.take("(") {
                operands.extend(reader.typed_values()?);
                reader.tokens.expect(")")?;
            }
            Ok(Target { block, arguments: operands.len() - before })
        })?;
        Ok((Op::new(Kind::Jump { targets }, operands), Vec::new()))
    }

    /// `[^b1, ^b2] <{operandSegmentSizes = array<i32: 1, 0, 2>}>`
    pub(super) fn generic_jump(&mut self, operands: Vec<Value>) -> Read<Unnamed> {
        let blocks = self.list("[]", Self::label)?;
        let mut attributes = self.attributes()?;
        let segments = self.optional(&mut attributes, "operandSegmentSizes", Self::array)?;
        self.expect_no_more(&attributes)?;
        let counts = segments.map_or(vec![operands.len() as i128], |it| it[1..].to_vec());
        let target = |(block, count)| Target { block, arguments: count as usize };
        let targets = blocks.into_iter().zip(counts).map(target).collect();
        let types = self.signature(&operands)?;
        Ok((Op::new(Kind::Jump { targets }, operands), types))
    }
}
