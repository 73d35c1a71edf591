use std::sync::Arc;

use super::Settings;
use super::version::Version;
use crate::llvm::Llvm;
use crate::mlir::Mlir;
use crate::text::{Source, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LanguageId {
    Mlir,
    Llvm,
}

impl LanguageId {
    pub fn name(self) -> &'static str {
        match self {
            Self::Mlir => "mlir",
            Self::Llvm => "llvm",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        [Self::Mlir, Self::Llvm].into_iter().find(|language| language.name() == name)
    }

    pub fn from_extension(extension: &str) -> Option<Self> {
        match extension.to_ascii_lowercase().as_str() {
            "mlir" | "ttir" | "ttgir" => Some(Self::Mlir),
            "ll" => Some(Self::Llvm),
            _ => None,
        }
    }
}

/// A text that is being edited. Changing it is cheap, and cheapest while no snapshot is held.
pub struct Document(Snapshot);

/// A document at one moment. Cheap to clone and to send to a worker; later edits don't reach it.
#[derive(Clone)]
pub enum Snapshot {
    Mlir(Arc<Version<Mlir>>),
    Llvm(Arc<Version<Llvm>>),
}

impl Document {
    pub fn new(language: LanguageId, text: String, settings: Arc<Settings>) -> Self {
        Self(match language {
            LanguageId::Mlir => Snapshot::Mlir(Arc::new(Version::new(text, settings))),
            LanguageId::Llvm => Snapshot::Llvm(Arc::new(Version::new(text, settings))),
        })
    }

    pub fn source(&self) -> &Source {
        self.0.source()
    }

    /// `span` lies on character boundaries, as those from `Source::offset` do.
    pub fn edit(&mut self, span: Span, new: &str) {
        with_version!(&mut self.0, version => Arc::make_mut(version).edit(span, new));
    }

    pub fn set_settings(&mut self, settings: Arc<Settings>) {
        with_version!(&mut self.0, version => Arc::make_mut(version).set_settings(settings));
    }

    pub fn snapshot(&self) -> Snapshot {
        self.0.clone()
    }
}

impl Snapshot {
    pub fn language(&self) -> LanguageId {
        match self {
            Self::Mlir(_) => LanguageId::Mlir,
            Self::Llvm(_) => LanguageId::Llvm,
        }
    }

    pub fn source(&self) -> &Source {
        with_version!(self, version => &version.source)
    }

    /// Whether a comment holds a `RUN:` line: a compiler's test, unsimplified on purpose.
    pub fn is_compiler_test(&self) -> bool {
        with_version!(self, version => version.index().has_run_line())
    }
}
