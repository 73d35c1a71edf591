//! Reading LLVM IR, its names and constants, and the text that fixes write.

#[path = "../support/mod.rs"]
mod support;

mod constants;
mod edits;
mod hovers;
mod logs;
mod names;
mod near_misses;
mod reading;
mod text_hazards;
mod verifying;
mod white_space;
