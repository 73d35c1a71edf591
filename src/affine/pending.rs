//! Signatures whose bodies are on their way; each answers "unknown".
#![allow(unused_variables)]

use super::*;
use crate::prove::Budget;
use crate::report::Block;

impl Parsed {
    pub fn hover(&self, text: &str, budget: Budget) -> Vec<Block> {
        Vec::new()
    }
    pub fn hover_part(&self, text: &str, part: &Part, budget: Budget) -> Vec<Block> {
        Vec::new()
    }
}

impl Map {
    pub fn fingerprint(&self) -> u64 {
        0
    }
    pub fn same_function(&self, other: &Self, budget: Budget) -> Option<Proof> {
        None
    }
    pub fn meaning(&self, name: Naming<'_>, budget: Budget) -> Vec<Block> {
        Vec::new()
    }
}
