mod answers;
mod meaning;
mod parse;
mod random;
mod tactics;
mod theorems;
