//! Attributes, metadata and other words around an instruction or a header, read from the text.
//!
//! The reader keeps only what gives facts, but a target that gains any word may be wrong. So each
//! word is taken from the tokens, and counts as not modelled unless a list here names it.

use super::{Modelled, unmodelled};
use crate::llvm::ir::{Item, name};
use crate::llvm::read::{Kind, Lexer, is_calling_convention, is_type_word};
use crate::llvm::view::ModuleView;
use crate::prove::Cap;
use crate::text::Span;

const SPELLED_BYTES: Cap = Cap::new(1 << 16, "bytes in an annotation with all that it names");
const SPELLED_DEPTH: Cap = Cap::new(32, "levels of names in an annotation");

/// These have no bearing on what a body or a call does.
const HINTS: &str = "define declare call dso_local internal private external hidden protected \
    unnamed_addr local_unnamed_addr noinline alwaysinline inlinehint optsize minsize optnone cold \
    hot uwtable immarg notail !dbg !prof !unpredictable !annotation !nontemporal !DIAssignID";

/// Promises on where control goes, and on what else a callee refrains from. They concern no value.
const OF_CONTROL: &str = "nounwind willreturn mustprogress nofree nosync norecurse nocallback";

/// Other promises. Breaking one is poison or undefined behaviour, so a target may drop it.
const PROMISES: &str = "memory readonly readnone writeonly argmemonly captures nocapture noalias \
    returned noreturn speculatable tail nofpclass noundef !tbaa !tbaa.struct !alias.scope !noalias \
    !invariant.load !llvm.loop";

/// These must be the same on both sides, and change no value.
const CONVENTIONS: &str = "signext zeroext inreg fastcc ssp sspstrong sspreq noredzone nonlazybind \
    nobuiltin null_pointer_is_valid";

/// These change what other instructions mean, so it is not enough that both sides have them.
const REFUSED: &str = "\"null-pointer-is-valid\" byval inalloca preallocated \
    returns_twice prefix prologue naked presplitcoroutine strictfp swifterror convergent";

/// One word with its arguments, with all that it names spelled out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Annotation {
    /// Which part of a header or a call it is on: 0 the whole, 1 the result, and then each argument.
    pub position: usize,
    text: String,
}

/// The annotations of a value that are modelled.
#[derive(Clone, Debug, Default)]
pub struct Promises {
    pub is_noundef: bool,
    pub is_nonnull: bool,
    pub align: u64,
    pub dereferenceable: u64,
    pub dereferenceable_or_null: u64,
    /// The value is in one range of each list. A list holds starts and ends in turn.
    pub ranges: Vec<Vec<i128>>,
}

pub fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

impl Promises {
    /// Whether poison or `undef` is undefined behaviour here.
    pub fn need_defined_value(&self) -> bool {
        self.is_noundef || self.dereferenceable > 0 || self.dereferenceable_or_null > 0
    }
}

/// Whether the word `name` is at `position`.
pub fn has(annotations: &[Annotation], position: usize, name: &str) -> bool {
    annotations.iter().any(|it| it.position == position && it.name() == name)
}

pub fn has_anywhere(annotations: &[Annotation], name: &str) -> bool {
    annotations.iter().any(|it| it.name() == name)
}

/// Whether the pointer at `position` is promised not to be captured in any way.
pub fn is_never_captured(annotations: &[Annotation], position: usize) -> bool {
    let is_it = |it: &Annotation| it.is("nocapture") || it.is("captures ( none )");
    annotations.iter().any(|it| it.position == position && is_it(it))
}

impl Annotation {
    /// Whether it is the same but for its position.
    pub fn says_as(&self, other: &Self) -> bool {
        self.text == other.text
    }

    /// `text` has a space between its tokens.
    pub fn is(&self, text: &str) -> bool {
        self.text == text
    }

    /// The words in its brackets, which commas part into groups.
    pub fn groups(&self) -> impl Iterator<Item = Vec<&str>> {
        let inside = self.text.split(['(', ')']).nth(1).unwrap_or_default();
        inside.split(',').map(|group| group.split_whitespace().collect())
    }

    /// Whether a function that drops it refines one that has it.
    pub fn is_promise(&self) -> bool {
        is_listed(OF_CONTROL, self.name()) || is_listed(PROMISES, self.name())
    }

    /// Whether it may say that the memory never changes. A `!tbaa` tag does so by a last operand of 1.
    pub fn may_mean_constant(&self) -> bool {
        self.name() == "!invariant.load" || self.name() == "!tbaa" && self.text.ends_with(" 1 }")
    }

    pub fn name(&self) -> &str {
        self.text.split(' ').next().unwrap_or_default()
    }

    /// Whether it surely says nothing of what is loaded, stored or passed on.
    pub fn is_harmless(&self) -> bool {
        [OF_CONTROL, CONVENTIONS].iter().any(|list| is_listed(list, self.name()))
            || self.text.starts_with('"')
    }

    fn numbers(&self) -> Option<Vec<i128>> {
        let numbers: Vec<i128> = self.text.split(' ').filter_map(|it| it.parse().ok()).collect();
        (numbers.len() == self.text.matches(',').count() + 1).then_some(numbers)
    }
}

/// Fails unless the target has only annotations of the source, and lacks only promises.
pub fn compare(source: &[Annotation], target: &[Annotation]) -> Modelled<()> {
    if let Some(new) = target.iter().find(|it| !source.contains(it)) {
        return Err(format!("the target adds or changes `{}`, which is not modelled", new.name()));
    }
    match source.iter().find(|it| !target.contains(it) && !it.is_promise()) {
        Some(lost) => Err(format!("the target drops `{}`, which is not modelled", lost.name())),
        None => Ok(()),
    }
}

/// The calling convention among the annotations of a header or a call.
pub fn convention(annotations: &[Annotation]) -> Option<&Annotation> {
    let is_convention = |name: &str| name == "cc" || is_calling_convention(name);
    annotations.iter().find(|it| it.position == 1 && is_convention(it.name()))
}

/// Takes those that are modelled out of the annotations at `position`.
pub fn take_promises(annotations: &mut Vec<Annotation>, position: usize) -> Promises {
    let mut promises = Promises::default();
    annotations.retain(|it| {
        match (it.name().trim_start_matches('!'), it.numbers().as_deref()) {
            _ if it.position != position => return true,
            ("noundef", _) => promises.is_noundef = true,
            ("nonnull", _) => promises.is_nonnull = true,
            ("align", Some(&[bytes @ 1..=0xffff_ffff])) if bytes.count_ones() == 1 => {
                promises.align = promises.align.max(bytes as u64);
            }
            ("dereferenceable", Some(&[bytes @ 1..=0xffff_ffff])) => {
                promises.dereferenceable = promises.dereferenceable.max(bytes as u64);
            }
            ("dereferenceable_or_null", Some(&[bytes @ 1..=0xffff_ffff])) => {
                promises.dereferenceable_or_null =
                    promises.dereferenceable_or_null.max(bytes as u64);
            }
            ("range", Some(bounds)) if bounds.len().is_multiple_of(2) => {
                promises.ranges.push(bounds.into())
            }
            _ => return true,
        }
        false
    });
    // What is left may make poison, which `noundef` would turn into undefined behaviour.
    let may_poison = |it: &Annotation| it.position == position && !it.is_harmless();
    if promises.is_noundef && annotations.iter().any(may_poison) {
        annotations.push(Annotation { position, text: "noundef".into() });
    }
    promises
}

fn tokens(text: &str, span: Span) -> Vec<(Kind, &str)> {
    let all = Lexer::new(text, span.start as usize).all();
    let inside = all.take_while(|token| token.span.start < span.end);
    let code = inside.filter(|token| token.kind != Kind::Comment);
    code.map(|token| (token.kind, &text[token.span])).collect()
}

/// How many tokens the bracket that opens `tokens` spans; 0 if none opens them.
fn bracket_length(tokens: &[(Kind, &str)]) -> usize {
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate() {
        match token.0 {
            Kind::Sign(b'(' | b'[' | b'{' | b'<') => depth += 1,
            _ if index == 0 => return 0,
            Kind::Sign(b')' | b']' | b'}' | b'>') if depth == 1 => return index + 1,
            Kind::Sign(b')' | b']' | b'}' | b'>') => depth -= 1,
            _ => {}
        }
    }
    tokens.len()
}

/// The annotations in `span`, which may also hold types and local names.
pub fn read(
    module: &ModuleView<'_>,
    text: &str,
    span: Span,
    position: usize,
) -> Modelled<Vec<Annotation>> {
    let (tokens, mut found) = (tokens(text, span), Vec::new());
    let mut rest = &tokens[..];
    while let [(kind, word), after @ ..] = rest {
        let length = match (kind, after) {
            (Kind::Sign(_) | Kind::Local, _) => {
                rest = &rest[bracket_length(rest).max(1)..];
                continue;
            }
            (Kind::Word, _) if is_type_word(word) => {
                rest = after;
                continue;
            }
            (Kind::Group, _) => {
                found.extend(read_group(module, word, position)?);
                rest = after;
                continue;
            }
            (Kind::MetadataName, [(Kind::Node, _), ..]) => 2,
            (Kind::MetadataName, [_, node @ ..]) => 2 + bracket_length(node),
            (Kind::Word | Kind::String, [(Kind::Sign(b'='), _), _, ..]) => 3,
            (Kind::Word, [(Kind::Integer, _), ..]) => 2,
            (Kind::Word, [(Kind::Sign(b'('), _), ..]) => 1 + bracket_length(after),
            _ => 1,
        };
        if is_listed(REFUSED, &name::unescaped(word)) {
            return Err(unmodelled(format_args!("`{word}`")));
        }
        if !is_listed(HINTS, word) {
            let mut speller = Speller { module, text: String::new(), open: Vec::new() };
            speller.spell(&rest[..length])?;
            found.push(Annotation { position, text: speller.text });
        }
        rest = &rest[length..];
    }
    Ok(found)
}

fn read_group(module: &ModuleView<'_>, group: &str, position: usize) -> Modelled<Vec<Annotation>> {
    if module.context.is_undefined(&name::canonical(group)) {
        return Ok(Vec::new());
    }
    let item = definition(module, group)?;
    let unclear = || format!("`{group}` cannot be read");
    let brace = item.text[item.name.end as usize..].find('{').ok_or_else(unclear)?;
    let inside = Span::new(item.name.end + brace as u32 + 1, item.span.end);
    if tokens(&item.text, inside).iter().any(|token| token.0 == Kind::Group) {
        return Err(unclear());
    }
    read(module, &item.text, inside, position)
}

pub fn definition<'a>(module: &ModuleView<'a>, name: &str) -> Modelled<&'a Item> {
    let found = module.context.lookup(&name::canonical(name)).map(|found| &found.item.item);
    found.filter(|item| !item.has_errors).ok_or_else(|| format!("`{name}` has no clear definition"))
}

/// The definition of a global variable, with the types and variables that it names spelled out.
pub fn spell_variable(module: &ModuleView<'_>, name: &str) -> Modelled<String> {
    let mut speller = Speller { module, text: String::new(), open: Vec::new() };
    speller.spell(&[(Kind::Global, name)])?;
    Ok(speller.text)
}

/// Writes tokens so that their meaning does not depend on the module.
struct Speller<'a> {
    module: &'a ModuleView<'a>,
    text: String,
    /// The names that are being spelled out.
    open: Vec<String>,
}

impl Speller<'_> {
    fn spell(&mut self, words: &[(Kind, &str)]) -> Modelled<()> {
        for &(kind, word) in words {
            if !SPELLED_BYTES.admits(self.text.len()) || !SPELLED_DEPTH.admits(self.open.len()) {
                return Err("an annotation or a global is too large to compare".into());
            }
            match kind {
                Kind::Node | Kind::Local | Kind::Global => self.spell_name(kind, word)?,
                _ => self.push(word),
            }
        }
        Ok(())
    }

    fn spell_name(&mut self, kind: Kind, name: &str) -> Modelled<()> {
        let item = definition(self.module, name)?;
        let body = tokens(&item.text, Span::new(item.name.end, item.span.end));
        let is_distinct = body.get(1).is_some_and(|token| token.1 == "distinct");
        let is_debug_info = body.iter().take(3).any(|token| token.1.starts_with("!DI"));
        if is_debug_info {
            return Ok(());
        }
        let is_open = self.open.iter().any(|open| open == name);
        // The number of a scope is its identity, but that of a loop means nothing.
        if kind == Kind::Global || (is_distinct || is_open) && !self.text.starts_with("!llvm.loop")
        {
            self.push(name);
        }
        if !is_open && item.global().is_none_or(|global| global.signature().is_none()) {
            self.open.push(name.into());
            self.spell(&body)?;
            self.open.pop();
        }
        Ok(())
    }

    fn push(&mut self, word: &str) {
        if !self.text.is_empty() {
            self.text.push(' ');
        }
        self.text.push_str(word);
    }
}

/// The annotations of a function's header.
pub fn of_header(module: &ModuleView<'_>, item: &Item) -> Modelled<Vec<Annotation>> {
    let signature = item.global().and_then(|global| global.signature());
    let signature = signature.ok_or_else(|| unmodelled("a call of what is no function"))?;
    let header = item.function().map_or(item.span, |function| function.header);
    let read = |span, position| read(module, &item.text, span, position);
    let mut all = read(Span::new(header.start, item.name.start), 1)?;
    all.extend(read(Span::new(item.name.end, header.end), 0)?);
    for (index, parameter) in signature.parameters.iter().enumerate() {
        all.extend(read(parameter.span, index + 2)?);
    }
    Ok(all)
}
