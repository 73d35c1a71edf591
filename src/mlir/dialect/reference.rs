//! What the documentation says of an operation, beyond its entry's own words.

use super::description::{Attribute, AttributeKind, Count, Description};
use super::{Arithmetic, Known};
use crate::prove::bits::{BinOp, Flags, Sign};

/// Each dialect that comes with MLIR, and its page in the reference.
const PAGES: [(&str, &str); 16] = [
    ("affine", "Affine"),
    ("arith", "ArithOps"),
    ("bufferization", "BufferizationOps"),
    ("builtin", "Builtin"),
    ("cf", "ControlFlowDialect"),
    ("func", "Func"),
    ("gpu", "GPU"),
    ("index", "IndexOps"),
    ("linalg", "Linalg"),
    ("llvm", "LLVM"),
    ("math", "MathOps"),
    ("memref", "MemRef"),
    ("scf", "SCFDialect"),
    ("tensor", "TensorOps"),
    ("ub", "UBOps"),
    ("vector", "Vector"),
];

/// An anchor holds the name of the operation's C++ class. These do not follow from the operation's.
const CLASSES: [(&str, &str); 13] = [
    ("cf.br", "branch"),
    ("cf.cond_br", "condbranch"),
    ("gpu.module", "gpumodule"),
    ("llvm.mlir.constant", "constant"),
    ("llvm.mlir.global", "global"),
    ("llvm.mlir.poison", "poison"),
    ("llvm.mlir.undef", "undef"),
    ("math.ctlz", "countleadingzeros"),
    ("math.cttz", "counttrailingzeros"),
    ("scf.forall.in_parallel", "inparallel"),
    ("vector.contract", "contraction"),
    ("vector.multi_reduction", "multidimreduction"),
    ("vector.vscale", "vectorscale"),
];

impl Description {
    /// The first sentence of `about`.
    pub fn summary(&self) -> &'static str {
        let about = self.about.trim_start();
        about.find(". ").map_or(about, |end| &about[..=end])
    }

    /// What its operator and its flags make poison or undefined behaviour, in sentences.
    pub fn hazards(&self) -> impl Iterator<Item = &'static str> {
        let attributes = self.grammar.iter().flat_map(|grammar| grammar.attributes);
        self.operator_hazard().into_iter().chain(attributes.filter_map(flag_hazard))
    }

    fn operator_hazard(&self) -> Option<&'static str> {
        use Arithmetic::{Basic, CeilDiv, FloorDiv};
        let Known::Binary(operator) = self.known else { return None };
        let may_overflow =
            matches!(operator, Basic(BinOp::SDiv) | CeilDiv(Sign::Signed) | FloorDiv)
                || matches!(self.name, "llvm.srem");
        Some(match operator {
            _ if may_overflow => {
                "Dividing by zero, or the least value by -1, is undefined behaviour."
            }
            Basic(BinOp::UDiv | BinOp::URem | BinOp::SRem) | CeilDiv(_) => {
                "Dividing by zero is undefined behaviour."
            }
            Basic(BinOp::Shl | BinOp::LShr | BinOp::AShr) => {
                "A shift by the type's width or more gives poison."
            }
            _ => return None,
        })
    }

    /// Its place in MLIR's reference, if its dialect comes with MLIR.
    pub fn url(&self) -> Option<String> {
        let (dialect, own) = match self.name {
            "module" => ("builtin", self.name),
            name => name.split_once('.').unwrap_or(("func", name)),
        };
        let page = PAGES.iter().find(|page| page.0 == dialect)?.1;
        let class = CLASSES.iter().find(|it| it.0 == self.name).map_or(own, |it| it.1);
        let prefix = match dialect {
            "builtin" => "",
            "affine" => "affineaffine",
            _ => dialect,
        };
        let (own, class) = (own.replace('.', ""), class.replace(['.', '_'], ""));
        Some(format!(
            "https://mlir.llvm.org/docs/Dialects/{page}/#{dialect}{own}-{prefix}{class}op"
        ))
    }

    pub fn may_have_result(&self) -> bool {
        match self.grammar {
            Some(grammar) => grammar.signature.results.0 != Count::Zero,
            None => matches!(self.known, Known::Transparent | Known::Reference | Known::Ordinary),
        }
    }
}

fn flag_hazard(attribute: &Attribute) -> Option<&'static str> {
    Some(match attribute.kind {
        AttributeKind::Overflow(_) => {
            "With `nsw` a signed overflow gives poison, and with `nuw` an unsigned one."
        }
        AttributeKind::Flag(Flags::EXACT) => "With `exact`, a result that was rounded is poison.",
        AttributeKind::Flag(Flags::DISJOINT) => {
            "With `disjoint`, a bit that is set in both gives poison."
        }
        AttributeKind::Flag(Flags::NNEG) => "With `nneg`, a negative operand gives poison.",
        _ if attribute.name == "fastmath" => {
            "With `nnan` or `ninf`, a NaN or an infinity gives poison."
        }
        _ => return None,
    })
}
