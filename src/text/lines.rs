use super::Span;

/// What a column counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16,
    /// Characters as a reader counts them: a byte-order mark is none.
    Characters,
}

/// A line and a column, both from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// A text and where its lines start. `\n`, `\r\n` and `\r` each end a line.
#[derive(Clone, Debug)]
pub struct Source {
    text: String,
    line_starts: Vec<u32>,
}

impl Source {
    pub fn new(text: String) -> Self {
        let mut line_starts = vec![0];
        line_starts.extend(starts_after_breaks(&text, 0..text.len()));
        Self { text, line_starts }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where the text begins after a byte-order mark.
    pub fn content_start(&self) -> u32 {
        (self.text.len() - self.text.strip_prefix('\u{feff}').unwrap_or(&self.text).len()) as u32
    }

    pub fn replace(&mut self, span: Span, new: &str) {
        self.text.replace_range(span.range(), new);
        // The byte before the edit is scanned again: a `\r` there may gain or lose its `\n`.
        let from = span.start.saturating_sub(1);
        let first = self.line_starts.partition_point(|&start| start <= from);
        let last = self.line_starts.partition_point(|&start| start <= span.end);
        let new_end = span.start + new.len() as u32;
        for start in &mut self.line_starts[last..] {
            *start = *start - span.end + new_end;
        }
        let fresh = starts_after_breaks(&self.text, from as usize..new_end as usize);
        self.line_starts.splice(first..last, fresh);
    }

    pub fn line_count(&self) -> u32 {
        self.line_starts.len() as u32
    }

    pub fn line_of(&self, offset: u32) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32 - 1
    }

    /// The line without its line end. A line past the last is empty, at the end of the text.
    pub fn line_span(&self, line: u32) -> Span {
        let start_of = |line: usize| {
            let start = self.line_starts.get(line).copied();
            start.unwrap_or(self.text.len() as u32)
        };
        let start = start_of(line as usize);
        let whole = &self.text.as_str()[Span::new(start, start_of(line as usize + 1))];
        Span::new(start, start + whole.trim_end_matches(['\r', '\n']).len() as u32)
    }

    pub fn position(&self, offset: u32, encoding: Encoding) -> Position {
        let line = self.line_of(offset);
        let start = self.column_origin(self.line_starts[line as usize], encoding);
        let before = &self.text[start.min(offset) as usize..offset as usize];
        let column = match encoding {
            Encoding::Utf8 => before.len(),
            _ if before.is_ascii() => before.len(),
            Encoding::Utf16 => before.encode_utf16().count(),
            Encoding::Characters => before.chars().count(),
        } as u32;
        Position { line, column }
    }

    /// The offset of a position. One past its line or inside a character moves back to a real place.
    pub fn offset(&self, position: Position, encoding: Encoding) -> u32 {
        let line = self.line_span(position.line);
        let start = self.column_origin(line.start, encoding);
        let mut column = 0;
        for (index, character) in self.text[start as usize..line.end as usize].char_indices() {
            column += match encoding {
                Encoding::Utf8 => character.len_utf8(),
                Encoding::Utf16 => character.len_utf16(),
                Encoding::Characters => 1,
            };
            if column > position.column as usize {
                return start + index as u32;
            }
        }
        line.end
    }

    fn column_origin(&self, line_start: u32, encoding: Encoding) -> u32 {
        match encoding {
            Encoding::Characters => line_start.max(self.content_start()),
            Encoding::Utf8 | Encoding::Utf16 => line_start,
        }
    }
}

fn starts_after_breaks(text: &str, within: std::ops::Range<usize>) -> impl Iterator<Item = u32> {
    let bytes = text.as_bytes();
    let from = within.start;
    memchr::memchr2_iter(b'\n', b'\r', &bytes[within])
        .map(move |index| from + index)
        .filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'))
        .map(|at| at as u32 + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_follow_the_encoding() {
        let source = Source::new("\u{feff}é𝛼x\r\ny".into());
        for (encoding, column) in
            [(Encoding::Utf8, 9), (Encoding::Utf16, 4), (Encoding::Characters, 2)]
        {
            let position = Position { line: 0, column };
            assert_eq!(source.position(9, encoding), position);
            assert_eq!(source.offset(position, encoding), 9);
        }
    }

    #[test]
    fn places_that_do_not_exist_move_back() {
        let source = Source::new("𝛼\r\nb".into());
        let offset = |line, column| source.offset(Position { line, column }, Encoding::Utf16);
        assert_eq!([offset(0, 1), offset(0, 9), offset(u32::MAX, 0)], [0, 4, 7]);
    }

    #[test]
    fn edited_lines_equal_fresh_ones() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut source = Source::new(String::new());
        for _ in 0..5000 {
            let start = rng.usize(..=source.text.len());
            let end = rng.usize(start..=source.text.len().min(start + 3));
            let new: String =
                (0..rng.usize(..3)).map(|_| ['\r', '\n', 'a'][rng.usize(..3)]).collect();
            source.replace((start..end).into(), &new);
            assert_eq!(source.line_starts, Source::new(source.text.clone()).line_starts);
        }
    }
}
