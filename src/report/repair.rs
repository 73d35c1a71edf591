/// A guess at what the author meant. Nothing proves it, so an editor offers it and `fix` never
/// applies it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repair {
    /// Writes this word at the finding's span.
    Respell(&'static str),
    /// Numbers the function's values and blocks in the order of the text.
    Renumber,
}

impl Repair {
    pub fn title(self) -> String {
        match self {
            Self::Respell(word) => format!("Change to `{word}`"),
            Self::Renumber => "Renumber the function".into(),
        }
    }
}

/// The first of the known words that are nearest, if at most about a third of `word` is mistyped.
pub fn nearest(word: &str, known: impl IntoIterator<Item = &'static str>) -> Option<&'static str> {
    let most = (word.len() + 1) / 3;
    let similar = known.into_iter().filter(|known| known.len().abs_diff(word.len()) <= most);
    let measured = similar.map(|known| (strsim::osa_distance(word, known), known));
    Some(measured.filter(|it| (1..=most).contains(&it.0)).min_by_key(|it| it.0)?.1)
}
