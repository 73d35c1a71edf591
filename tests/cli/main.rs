//! The command line, as a user or a script meets it.

#[path = "../support/mod.rs"]
mod support;

mod bad_input;
mod check;
mod docs;
mod fix;
mod folder;
mod manifest;
mod other_commands;
mod own_operations;
mod quiet;
mod saved_files;
mod settings;
mod summary;

/// A warning with a fix on line 3.
const DECIDED: &str = "\
define i1 @f(i32 %x) {
  %low = and i32 %x, 7 ; keep me
  %small = icmp ult i32 %low, 8
  ret i1 %small
}
";

/// A hint with a fix on line 1.
const NESTED: &str = "#m = affine_map<(d0) -> ((d0 floordiv 4) floordiv 8)>\n";
const FLAT: &str = "#m = affine_map<(d0) -> (d0 floordiv 32)>\n";
