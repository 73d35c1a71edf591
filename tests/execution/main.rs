//! Random MLIR programs, run by an interpreter before and after `fix`.
//!
//! `generate` describes a program, and `print` writes it in the custom and the generic form. The
//! product sees that text. `read` and `machine` are the interpreter, which runs the text from before
//! and after. A new operation needs a `program::Kind` and an arm in each of those four, or a
//! row in `program/shaped.rs`.
//!
//! A run of the original counts where it is defined, and each step of an affine operation has two
//! bits to spare in a 32-bit or 64-bit `index`. The fixed program then wraps at that width, and must
//! print and store the same, except where the original gave poison. Each line of `facts` must hold in
//! each run, and so must the formula and the sizes in the hover of each `linalg` operation or contraction.
//! Some files are given to the product with `--index-bits`, and run at that width only.
//! Every second file also has operations of IREE, Triton and XLA, and of a dialect `own`.
//!
//!     FOLDLENS_SEEDS=5000 cargo test --test execution random -- --nocapture
//!
//! `FOLDLENS_SEEDS=71..72` repeats one seed, and `FOLDLENS_BINARY` names another build to test.

mod facts;
mod formulas;
mod generate;
mod inputs;
mod interpreter;
mod judge;
mod machine;
mod print;
mod program;
mod random;
mod read;
mod reduce;
mod refinement;
#[path = "../support/mod.rs"]
mod support;
mod verifiers;
