//! Bounds on the size of a question, which no budget lifts.

use super::GaveUp;

/// The most of something that an analysis looks at. Passing it is logged, so that a missing result
/// can be traced to its cause with `--log debug`.
#[derive(Clone, Copy, Debug)]
pub struct Cap {
    most: usize,
    counted: &'static str,
}

impl Cap {
    /// `counted` is a plural noun phrase, such as "guards in one question".
    pub const fn new(most: usize, counted: &'static str) -> Self {
        Self { most, counted }
    }

    pub const fn most(self) -> usize {
        self.most
    }

    /// Whether `count` is at most the cap.
    #[inline]
    pub fn admits(self, count: usize) -> bool {
        self.check(count).is_ok()
    }

    #[inline]
    pub fn check(self, count: usize) -> Result<(), GaveUp> {
        if count <= self.most { Ok(()) } else { Err(self.passed()) }
    }

    /// The first of `items`. To tell whether any are left out, it draws one more than it yields.
    pub fn take<I: IntoIterator>(self, items: I) -> impl Iterator<Item = I::Item> {
        let numbered = items.into_iter().enumerate();
        numbered.map_while(move |(index, item)| self.admits(index + 1).then_some(item))
    }

    /// Logs that the cap was passed, for a caller that has found so by itself.
    #[cold]
    pub fn passed(self) -> GaveUp {
        GaveUp::TooLarge.log(format_args!("more than {} {}", self.most, self.counted))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cap_includes_its_number() {
        let cap = Cap::new(2, "things");
        assert_eq!((cap.check(2), cap.check(3)), (Ok(()), Err(GaveUp::TooLarge)));
        assert_eq!(cap.take(1..).collect::<Vec<_>>(), [1, 2]);
    }
}
