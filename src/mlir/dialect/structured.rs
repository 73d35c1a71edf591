//! The loops of a `linalg` operation or a contraction, and the subscripts of its operands.

use std::sync::Arc;

use super::record::counted;
use super::{Container, Size};
use crate::affine::{Expr, Notation, Var};
use crate::mlir::Context;
use crate::mlir::body::Body;
use crate::mlir::syntax::At;

pub struct Structured {
    pub inputs: Vec<At>,
    pub outputs: Vec<At>,
    pub payload: Payload,
    /// Whether integers are converted as unsigned ones.
    pub casts_unsigned: bool,
    /// The customary names of the loops between blanks, if they have any.
    pub(super) names: &'static str,
    pub(super) maps: Maps,
    /// For each loop. By default, those reduce that no output depends on.
    pub(super) reductions: Option<Vec<bool>>,
}

/// What one iteration does. Each input is first converted to the output's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Payload {
    /// The region has one argument for each input, and then for each output.
    Region,
    Copy,
    /// `out += a * b`
    MultiplyAdd,
    /// `out = f(out, a * b)`, for a contraction of this kind.
    Contract(&'static str),
    /// `out = f(out, a)`, for an operator or a function whose operands commute.
    Accumulate(&'static str),
    /// An operator, or the name of a function.
    Elementwise(&'static str),
    /// An operation or a function by its name, which takes the inputs without a conversion.
    Apply(&'static str),
}

pub enum Maps {
    /// The first token of each map, or its alias.
    Written(Vec<At>),
    /// The number of loops, and each operand's subscripts.
    Implied(usize, Vec<Vec<Expr>>),
}

pub struct Indexing {
    pub loops: Vec<Iteration>,
    /// Of the inputs and then the outputs. Dimension `k` is the variable of loop `k`.
    pub subscripts: Vec<Vec<Expr>>,
}

pub struct Iteration {
    pub name: String,
    pub is_reduction: bool,
    pub size: Option<i64>,
}

/// The token and the message of a flaw, or `None` where the text is merely not understood.
type Misfit = Option<(At, String)>;

impl Structured {
    pub fn indexing(&self, body: &Arc<Body>, context: &Context<'_>) -> Option<Indexing> {
        self.checked_indexing(body, context).ok()
    }

    pub fn checked_indexing(
        &self,
        body: &Arc<Body>,
        context: &Context<'_>,
    ) -> Result<Indexing, Misfit> {
        let (mut names, subscripts) = match &self.maps {
            Maps::Written(maps) => self.read_maps(maps, body, context)?,
            Maps::Implied(count, all) => {
                ((0..*count).map(|it| format!("d{it}")).collect(), all.clone())
            }
        };
        if self.names.split_whitespace().count() == names.len() {
            names = self.names.split_whitespace().map(String::from).collect();
        }
        let written: Vec<Var> =
            subscripts[self.inputs.len()..].iter().flatten().flat_map(Expr::vars).collect();
        let iteration = |(position, name): (usize, String)| {
            let is_unwritten = !written.contains(&Var::Dim(position as u32));
            let is_reduction = self.reductions.as_ref().map_or(is_unwritten, |it| it[position]);
            Iteration { name, is_reduction, size: None }
        };
        let mut indexing =
            Indexing { loops: names.into_iter().enumerate().map(iteration).collect(), subscripts };
        self.measure(&mut indexing, body)?;
        Ok(indexing)
    }

    fn operands(&self) -> impl Iterator<Item = At> {
        self.inputs.iter().chain(&self.outputs).copied()
    }

    /// The names of the loops, and the subscripts.
    fn read_maps(
        &self,
        maps: &[At],
        body: &Arc<Body>,
        context: &Context<'_>,
    ) -> Result<(Vec<String>, Vec<Vec<Expr>>), Misfit> {
        let count = self.operands().count();
        if maps.len() != count {
            let expected = counted(count, ["indexing map", "indexing maps"]);
            let message =
                format!("expected {expected}, one for each operand, found {}", maps.len());
            return Err(maps.first().map(|&at| (at, message)));
        }
        let (mut names, mut subscripts) = (Vec::new(), Vec::new());
        let mut loops = self.reductions.as_ref().map(Vec::len);
        for &at in maps {
            let source = body.source(at, context).ok_or(None)?;
            let (map, found) = (source.parsed(), source.parsed().dims.len());
            if map.notation != Notation::Map || !map.symbols.is_empty() {
                return Err(None);
            }
            let loops = *loops.get_or_insert(found);
            if found != loops {
                let expected = counted(loops, ["dimension", "dimensions"]);
                return Err(Some((
                    at,
                    format!("expected a map of {expected}, one for each loop, found {found}"),
                )));
            }
            names = map.dims.iter().map(|&name| source.text()[name].to_owned()).collect();
            subscripts.push(map.map().results);
        }
        Ok((names, subscripts))
    }

    /// Gives each loop the size of the dimensions that it runs over, which must agree.
    fn measure(&self, indexing: &mut Indexing, body: &Body) -> Result<(), Misfit> {
        let (tree, mut dimensions) = (&body.tree, Vec::new());
        for (at, subscripts) in self.operands().zip(&indexing.subscripts) {
            let ty = body.type_at(at).filter(|ty| !ty.is_vague()).ok_or(None)?;
            let sizes = if ty.shaped().is_some() { ty.sizes().ok_or(None)? } else { &[] };
            let is_of_vectors = ty.container() == Some(Container::Vector);
            // To `linalg`, a vector is one element.
            if is_of_vectors && tree.op_at(at).is_some_and(|id| tree.is_linalg(id)) {
                return Err(None);
            }
            if sizes.len() != subscripts.len() {
                let (name, rank) = (tree.word(at), subscripts.len());
                return Err(Some((at, format!("expected rank {rank}, but `{name}` is `{ty}`"))));
            }
            let numbered = subscripts.iter().zip(sizes).enumerate();
            dimensions.extend(
                numbered.map(|(position, (subscript, &size))| (at, position, subscript, size)),
            );
        }
        let mut is_static = true;
        for (position, iteration) in indexing.loops.iter_mut().enumerate() {
            let own =
                dimensions.iter().filter(|it| it.2.as_var() == Some(Var::Dim(position as u32)));
            is_static &= own.clone().next().ok_or(None)?.3.fixed().is_some();
            iteration.size = own.into_iter().find_map(|it| it.3.fixed());
        }
        for &(at, position, subscript, size) in &dimensions {
            let Some(expected) = misfit(&indexing.loops, subscript, size) else { continue };
            let name = tree.word(at);
            let message =
                format!("expected {expected} in dimension {position} of `{name}`, found {size}");
            // MLIR compares the sizes only if all loops are static.
            return Err((is_static && size != Size::Fixed(0)).then_some((at, message)));
        }
        Ok(())
    }
}

/// What a dimension's size should have been, if it does not fit its subscript.
fn misfit(loops: &[Iteration], subscript: &Expr, size: Size) -> Option<String> {
    let size_of = |(Var::Dim(position) | Var::Symbol(position))| loops[position as usize].size;
    let size = size.fixed()?;
    if let Some(var) = subscript.as_var() {
        return size_of(var).filter(|&it| it != size).map(|it| format!("the size {it}"));
    }
    subscript.vars().into_iter().all(|var| size_of(var).is_some_and(|it| it > 0)).then_some(())?;
    let last = subscript.evaluate(&|var| (size_of(var).unwrap_or(1) - 1).into())?.to_i64()?;
    (last >= size).then(|| format!("a size above {last}"))
}
