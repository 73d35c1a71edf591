//! Reads MLIR text, in any mixture of the two forms. It shares no code with the product, and
//! refuses whatever it does not model, so that nothing in a fix is passed over.

mod affine;
mod blocks;
mod custom;
mod generic;
mod shaped;
mod structured;
mod tokens;
mod verify;

use std::collections::HashMap;

pub use tokens::Tokens;

use crate::program::{Block, Function, Map, Op, Type, Value};

pub type Read<T> = Result<T, String>;

pub fn read(text: &str) -> Read<Vec<Function>> {
    let mut reader = Reader {
        tokens: Tokens::new(text),
        aliases: HashMap::new(),
        function: Function::default(),
        visible: Vec::new(),
    };
    let mut functions = Vec::new();
    loop {
        reader.function.body = match reader.tokens.word() {
            "" => return Ok(functions),
            "func.func" => reader.custom_function()?,
            "\"func.func\"" => reader.generic_function()?,
            alias => {
                reader.alias(alias)?;
                continue;
            }
        };
        functions.push(std::mem::take(&mut reader.function));
    }
}

struct Reader<'a> {
    tokens: Tokens<'a>,
    aliases: HashMap<&'a str, Map>,
    function: Function,
    visible: Vec<Value>,
}

/// An operation whose results have types, but no names yet.
type Unnamed = (Op, Vec<Type>);

impl<'a> Reader<'a> {
    /// One or more items with commas between them.
    fn commas<T>(&mut self, mut item: impl FnMut(&mut Self) -> Read<T>) -> Read<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.tokens.take(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of items between two `brackets`.
    fn list<T>(&mut self, brackets: &str, item: impl FnMut(&mut Self) -> Read<T>) -> Read<Vec<T>> {
        let (open, close) = brackets.split_at(1);
        self.tokens.expect(open)?;
        let items = if self.tokens.peek() == close { Vec::new() } else { self.commas(item)? };
        self.tokens.expect(close)?;
        Ok(items)
    }

    fn ty(&mut self) -> Read<Type> {
        match self.tokens.word() {
            "index" => Ok(Type::Index),
            "!" => self.tokens.expect("tt.ptr < i32 >").map(|()| Type::Pointer),
            container @ ("memref" | "vector" | "tensor") => self.shaped_type(container),
            word => match word.strip_prefix('i').and_then(|bits| bits.parse().ok()) {
                Some(bits @ 1..=64) => Ok(Type::Int(bits)),
                _ => self.tokens.fail("an unknown type"),
            },
        }
    }

    fn colon_type(&mut self) -> Read<Type> {
        self.tokens.expect(":")?;
        self.ty()
    }

    /// The types after an arrow, if there is one.
    fn result_types(&mut self) -> Read<Vec<Type>> {
        match (self.tokens.take("->"), self.tokens.peek()) {
            (false, _) => Ok(Vec::new()),
            (true, "(") => self.list("()", Self::ty),
            (true, _) => Ok(vec![self.ty()?]),
        }
    }

    /// `: (operand types) -> result types`
    fn signature(&mut self, operands: &[Value]) -> Read<Vec<Type>> {
        self.tokens.expect(":")?;
        let types = self.list("()", Self::ty)?;
        self.expect_types(operands, &types)?;
        self.result_types()
    }

    fn expect_types(&self, values: &[Value], types: &[Type]) -> Read<()> {
        match values.iter().map(|&value| self.function.ty(value)).eq(types.iter().copied()) {
            true => Ok(()),
            false => self.tokens.fail("an operand has another type"),
        }
    }

    fn find(&self, name: &str) -> Option<Value> {
        self.visible.iter().copied().find(|&value| self.function.values[value].name == name)
    }

    fn value(&mut self) -> Read<Value> {
        let name = self.tokens.word();
        self.find(name).map_or_else(|| self.tokens.fail(&format!("`{name}` is not defined")), Ok)
    }

    fn define(&mut self, name: &str, ty: Type) -> Read<Value> {
        if !name.starts_with('%') || self.find(name).is_some() {
            return self.tokens.fail(&format!("`{name}` is no new name"));
        }
        let value = self.function.define(name.into(), ty);
        self.visible.push(value);
        Ok(value)
    }

    fn parameters(&mut self) -> Read<Vec<(&'a str, Type)>> {
        self.list("()", |reader| Ok((reader.tokens.word(), reader.colon_type()?)))
    }

    /// `%a, %b:2 =` gives `%a`, `%b#0` and `%b#1`.
    fn result_names(&mut self) -> Read<Vec<String>> {
        if !self.tokens.peek().starts_with('%') {
            return Ok(Vec::new());
        }
        let groups = self.commas(|reader| {
            let name = reader.tokens.word();
            Ok(match reader.tokens.take(":") {
                true => (0..reader.tokens.number()?).map(|at| format!("{name}#{at}")).collect(),
                false => vec![name.to_owned()],
            })
        })?;
        self.tokens.expect("=")?;
        Ok(groups.concat())
    }

    /// The generic form names the arguments in a label instead.
    fn region(&mut self, mut arguments: Vec<(&'a str, Type)>) -> Read<Block> {
        self.tokens.expect("{")?;
        if self.tokens.peek().starts_with('^') {
            self.tokens.word();
            arguments = if self.tokens.peek() == "(" { self.parameters()? } else { Vec::new() };
            self.tokens.expect(":")?;
        }
        let outside = self.visible.len();
        let mut block = self.block(arguments)?;
        self.later_blocks(&mut block)?;
        self.visible.truncate(outside);
        self.tokens.expect("}").map(|()| block)
    }

    fn block(&mut self, arguments: Vec<(&'a str, Type)>) -> Read<Block> {
        let mut block = Block::default();
        for (name, ty) in arguments {
            block.arguments.push(self.define(name, ty)?);
        }
        while !self.tokens.peek().starts_with(['}', '^']) {
            let word = self.tokens.peek().trim_matches('"');
            if ["return", "func.return", "scf.condition", "scf.reduce", "gpu.terminator"]
                .contains(&word)
                || word.ends_with(".yield")
            {
                block.yielded = self.terminator()?;
                break;
            }
            block.ops.push(self.op()?);
        }
        Ok(block)
    }

    fn terminator(&mut self) -> Read<Vec<Value>> {
        if self.tokens.word().starts_with('"') {
            let values = self.list("()", Self::value)?;
            return self.signature(&values).map(|_| values);
        }
        if self.tokens.peek() == "}" {
            return Ok(Vec::new());
        }
        let condition =
            if self.tokens.peek() == "(" { self.list("()", Self::value)? } else { Vec::new() };
        Ok([condition, self.typed_values()?].concat())
    }

    /// The attributes of a function.
    fn launch(&mut self) -> Read<()> {
        let mut attributes = self.attributes()?;
        let sizes = self.optional(&mut attributes, "gpu.known_block_size", Self::array)?;
        self.function.block_size = sizes.map(|it| it[0]);
        let sizes = self.optional(&mut attributes, "gpu.known_grid_size", Self::array)?;
        self.function.grid_size = sizes.map(|it| it[0]);
        self.expect_no_more(&attributes)
    }

    /// `{xla.range = [0 : index, 7 : index]}`, if a dictionary is next.
    fn declared_range(&mut self) -> Read<Option<[i128; 2]>> {
        if !self.tokens.take("{") {
            return Ok(None);
        }
        self.tokens.expect("xla.range =")?;
        let ends = self.list("[]", Self::literal)?;
        self.tokens.expect("}").map(|()| Some([ends[0].0, ends[1].0]))
    }

    /// `%a, %b : i32, index`
    fn typed_values(&mut self) -> Read<Vec<Value>> {
        let values = self.commas(Self::value)?;
        self.tokens.expect(":")?;
        let types = self.commas(Self::ty)?;
        self.expect_types(&values, &types).map(|()| values)
    }

    fn op(&mut self) -> Read<Op> {
        let (line, names) = (self.tokens.line(), self.result_names()?);
        let (mut op, types) = match self.tokens.word() {
            name if name.starts_with('"') => self.generic(name.trim_matches('"'))?,
            name => self.custom(name)?,
        };
        op.range = op.range.or(self.declared_range()?);
        if names.len() != types.len() || !verify::is_well_typed(&self.function, &op, &types) {
            return self.tokens.fail(&format!("`{}` does not take these types", op.kind.name()));
        }
        for (name, ty) in names.iter().zip(types) {
            op.results.push(self.define(name, ty)?);
        }
        Ok(Op { line, ..op })
    }
}
