//! Dropping a long chain of nodes by recursion would overflow the stack.

use std::any::Any;
use std::cell::{Cell, RefCell};

const DEEPEST: u32 = 64;

thread_local! {
    static DEPTH: Cell<u32> = const { Cell::new(0) };
    static POSTPONED: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) };
}

/// Drops `value`, or leaves it to the outermost call when many are already under way.
pub(super) fn without_recursion<T: 'static>(value: T) {
    let depth = DEPTH.get();
    if depth == DEEPEST {
        POSTPONED.with_borrow_mut(|postponed| postponed.push(Box::new(value)));
        return;
    }
    DEPTH.set(depth + 1);
    drop(value);
    if depth == 0 {
        while let Ok(Some(next)) = POSTPONED.try_with(|postponed| postponed.borrow_mut().pop()) {
            drop(next);
        }
    }
    DEPTH.set(depth);
}
