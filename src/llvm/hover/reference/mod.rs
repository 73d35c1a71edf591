//! What the words of LLVM IR mean, as of LLVM 22, and where the Language Reference says so.

mod assembly;
mod attributes;
mod instructions;
mod intrinsics;

pub use assembly::{assembly_word, constraint};
pub use attributes::{
    attachment, debug_word, function_word, module_word, parameter_attribute, result_attribute,
    selection, string_attribute, type_word, value_word,
};
pub use instructions::{connective, modifier, opcode, predicate};
pub use intrinsics::intrinsic;

use crate::report::{Block, Prose};

/// The words that it is for, with spaces between them; an anchor in the reference, if that
/// describes them; and the meaning.
type Entry = (&'static str, &'static str, &'static str);

pub struct Meaning {
    pub text: Prose,
    anchor: String,
}

impl Meaning {
    fn new(anchor: &str, text: &str) -> Self {
        Self { text: Prose::fill(text, &[]), anchor: anchor.to_owned() }
    }

    /// The meaning as a sentence of which `word` is the subject, and the link.
    pub fn of(self, word: &str) -> Vec<Block> {
        let link = (!self.anchor.is_empty()).then(|| link(&self.anchor));
        let sentence = Block::Paragraph(Prose::fill("`{}` ", &[&word]).then(self.text));
        [sentence].into_iter().chain(link).collect()
    }
}

pub fn link(anchor: &str) -> Block {
    let url = format!("https://llvm.org/docs/LangRef.html#{anchor}");
    Block::Link { title: "Language Reference", url }
}

fn find(entries: &[Entry], word: &str) -> Option<Meaning> {
    let &(_, anchor, text) =
        entries.iter().find(|entry| entry.0.split(' ').any(|it| it == word))?;
    Some(Meaning::new(anchor, text))
}
