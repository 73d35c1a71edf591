//! The lines that pass managers print before their dumps.

use memchr::{memchr2, memmem, memrchr2};

use crate::analysis::LanguageId;
use crate::text::{Span, after_colour_codes};

#[derive(Clone, Copy, Debug)]
pub struct Banner<'a> {
    pub language: LanguageId,
    /// Its line, without the line break.
    pub span: Span,
    pub moment: Moment,
    pub pass: &'a str,
    /// What the pass ran on, if the banner says so.
    pub unit: Option<&'a str>,
    pub remark: Option<Remark>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Start,
    Before,
    After,
}

/// What a banner itself says of the outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remark {
    Unchanged,
    Deleted,
    Failed,
    /// `-print-changed` names a pass that it does not follow, such as a pass manager.
    Ignored,
}

/// In the order of the text.
pub fn banners(text: &str) -> impl Iterator<Item = Banner<'_>> {
    let (bytes, mut searched) = (text.as_bytes(), 0);
    memmem::find_iter(bytes, b" IR ").filter_map(move |at| {
        if at < searched {
            return None;
        }
        let start = memrchr2(b'\n', b'\r', &bytes[..at]).map_or(0, |before| before + 1);
        searched = memchr2(b'\n', b'\r', &bytes[at..]).map_or(bytes.len(), |length| at + length);
        let line = text[start..searched].trim_start_matches(['\u{feff}', ' ', '\t']);
        let line = &line[after_colour_codes(line.as_bytes(), 0)..];
        Banner::read(line.trim_end(), Span::from(searched - line.len()..searched))
    })
}

impl<'a> Banner<'a> {
    fn read(line: &'a str, span: Span) -> Option<Self> {
        let after_any = |starts: &[&str]| starts.iter().find_map(|start| line.strip_prefix(start));
        match after_any(&["// -----// ", "// *** "]) {
            Some(title) => Self::of_mlir(title, span),
            None => Self::of_llvm(after_any(&["*** ", "; *** ", "# *** "])?, span),
        }
    }

    /// `IR Dump After CSE (cse) ('func.func' operation: @f)`, or `IR Dump After CSEPass: cse`.
    fn of_mlir(title: &'a str, span: Span) -> Option<Self> {
        let (moment, rest) = match title.strip_prefix("IR Dump After ") {
            Some(rest) => (Moment::After, rest),
            None => (Moment::Before, title.strip_prefix("IR Dump Before ")?),
        };
        let ends = [" (", ": ", " Failed", " //", " ***"].iter().filter_map(|end| rest.find(end));
        let (pass, rest) = rest.split_at(ends.min().unwrap_or(rest.len()));
        let symbol = rest.rsplit_once("' operation: @").and_then(|(_, it)| it.rsplit_once(')'));
        let remark = rest.starts_with(" Failed").then_some(Remark::Failed);
        let unit = symbol.map(|(name, _)| name);
        Some(Self { language: LanguageId::Mlir, span, moment, pass, unit, remark })
    }

    /// `IR Dump After SROAPass on f`, or the legacy pass manager's `IR Dump After SROA (sroa)`.
    fn of_llvm(title: &'a str, span: Span) -> Option<Self> {
        const OPENINGS: [(&str, Moment, Option<Remark>); 7] = [
            ("IR Dump After ", Moment::After, None),
            ("IR Dump Before ", Moment::Before, None),
            ("IR Dump At Start", Moment::Start, None),
            ("IR Deleted After ", Moment::After, Some(Remark::Deleted)),
            ("IR Pass ", Moment::After, Some(Remark::Ignored)),
            ("Dump of IR Before ", Moment::Before, None),
            ("Dump of Module IR Before ", Moment::Before, None),
        ];
        let title = title.rsplit_once(" ***").map_or(title, |(title, _)| title);
        let &(opening, moment, mut remark) = OPENINGS.iter().find(|it| title.starts_with(it.0))?;
        let mut rest = &title[opening.len()..];
        let mut eat = |ending| rest.strip_suffix(ending).map(|before| rest = before).is_some();
        if eat(" omitted because no change") {
            remark = Some(Remark::Unchanged);
        } else if eat(" (invalidated)") || eat(" invalidated") {
            remark = Some(Remark::Deleted);
        } else if !eat(" filtered out") && !eat(" ignored") && remark == Some(Remark::Ignored) {
            return None;
        }
        // A legacy name is a sentence, which may hold the word "on", and then the pass's flag.
        let is_legacy = |unit: &str| unit.ends_with(')') && !unit.starts_with('(');
        let (pass, unit) = match rest.split_once(" on ") {
            Some((_, unit)) if is_legacy(unit) => (rest, None),
            Some((pass, unit)) if !pass.contains(' ') || pass.ends_with('>') => (pass, Some(unit)),
            _ => (rest, None),
        };
        // Under `-print-after-pass-number` the name is such as `12-SROAPass`.
        let numbered = pass.split_once('-').filter(|(number, _)| number.parse::<u32>().is_ok());
        let pass = numbered.map_or(pass, |(_, name)| name);
        Some(Self { language: LanguageId::Llvm, span, moment, pass, unit, remark })
    }

    /// The functions that the unit names, without `@` and quotes.
    pub fn functions(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let unit = self.unit.filter(|&unit| unit != "[module]").unwrap_or_default();
        let unit = unit.rsplit_once(" in function ").map_or(unit, |(_, function)| function);
        let members = unit.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(unit);
        members.split(", ").filter(|name| !name.is_empty()).map(|name| name.trim_matches('"'))
    }

    /// Such as `after SROAPass`.
    pub fn title(&self) -> String {
        match self.moment {
            Moment::Start => "at the start".to_owned(),
            Moment::Before => format!("before {}", self.pass),
            Moment::After => format!("after {}", self.pass),
        }
    }
}
