//! What the words of LLVM IR mean, as of LLVM 22, and where the Language Reference says so.

mod attributes;
mod instructions;
mod intrinsics;

pub use attributes::{
    attachment, function_word, parameter_attribute, result_attribute, value_word,
};
pub use instructions::{modifier, opcode, predicate};
pub use intrinsics::intrinsic;

use crate::report::{Block, Prose};

/// The words that it is for, with spaces between them; an anchor in the reference; and the meaning.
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
        let link = Block::Link {
            title: "Language Reference",
            url: format!("https://llvm.org/docs/LangRef.html#{}", self.anchor),
        };
        vec![Block::Paragraph(Prose::fill("`{}` ", &[&word]).then(self.text)), link]
    }
}

fn find(entries: &[Entry], word: &str) -> Option<Meaning> {
    let &(_, anchor, text) =
        entries.iter().find(|entry| entry.0.split(' ').any(|it| it == word))?;
    Some(Meaning::new(anchor, text))
}
