use super::Span;

/// Replaces the bytes of `span` by `text`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn replace(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    pub fn insert(offset: u32, text: impl Into<String>) -> Self {
        Self::replace(Span::at(offset), text)
    }

    pub fn delete(span: Span) -> Self {
        Self::replace(span, "")
    }

    pub fn shifted(mut self, by: u32) -> Self {
        self.span = self.span.shifted(by);
        self
    }
}

/// Applies edits that do not overlap, given in any order. Insertions at one place keep their order.
pub fn apply_edits(text: &str, edits: &[Edit]) -> String {
    let mut ordered: Vec<&Edit> = edits.iter().collect();
    ordered.sort_by_key(|edit| edit.span);
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for edit in ordered {
        assert!(copied <= edit.span.start, "edits overlap at {copied}");
        result.push_str(&text[Span::new(copied, edit.span.start)]);
        result.push_str(&edit.text);
        copied = edit.span.end;
    }
    result + &text[copied as usize..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_apply_in_text_order() {
        let edits = [
            Edit::replace(Span::new(2, 3), "C"),
            Edit::insert(2, "1"),
            Edit::insert(2, "2"),
            Edit::delete(Span::new(0, 1)),
        ];
        assert_eq!(apply_edits("abcd", &edits), "b12Cd");
    }

    #[test]
    #[should_panic(expected = "edits overlap")]
    fn overlapping_edits_are_refused() {
        apply_edits("abcd", &[Edit::delete(Span::new(0, 2)), Edit::delete(Span::new(1, 3))]);
    }
}
