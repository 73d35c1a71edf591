use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::thread;

use super::Interned;

#[derive(Debug, PartialEq, Eq, Hash)]
struct Link(u32, Option<Interned<Link>>);

fn chain(label: u32, length: u32) -> Interned<Link> {
    let end = Interned::new(Link(label, None));
    (0..length).fold(end, |next, _| Interned::new(Link(label, Some(next))))
}

#[test]
fn equal_structure_is_one_node() {
    assert_eq!(chain(1, 3), chain(1, 3));
    assert_ne!(chain(1, 3), chain(1, 4));
}

#[test]
fn colliding_hashes_stay_apart() {
    #[derive(Debug, PartialEq, Eq)]
    struct Colliding(u32);
    impl Hash for Colliding {
        fn hash<H: Hasher>(&self, _: &mut H) {}
    }
    let (one, two) = (Interned::new(Colliding(1)), Interned::new(Colliding(2)));
    assert_ne!(one, two);
    drop(one);
    assert_eq!(two, Interned::new(Colliding(2)));
}

#[test]
fn a_long_chain_is_freed_without_recursion() {
    let end = Arc::downgrade(&chain(2, 0).0);
    assert!(end.upgrade().is_none());
    let long = chain(2, 200_000);
    let end = Arc::downgrade(&chain(2, 0).0);
    assert!(end.upgrade().is_some());
    drop(long);
    assert!(end.upgrade().is_none());
}

#[test]
fn interning_while_others_remove_never_makes_twins() {
    thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| {
                for round in 0..5000 {
                    let held = chain(3 + round % 3, 2);
                    thread::yield_now();
                    assert_eq!(held, chain(3 + round % 3, 2));
                }
            });
        }
    });
}
