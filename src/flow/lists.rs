use std::ops::Index;

/// One list for each index, all in one allocation.
#[derive(Debug)]
pub struct Lists<T> {
    starts: Vec<u32>,
    entries: Vec<T>,
}

impl<T: Copy> Lists<T> {
    /// Each list keeps the order in which `pairs` gives its entries.
    pub fn new(count: usize, pairs: &[(u32, T)]) -> Self {
        let mut starts = vec![0; count + 1];
        for (index, _) in pairs {
            starts[*index as usize] += 1;
        }
        for index in 0..count {
            starts[index + 1] += starts[index];
        }
        let mut entries: Vec<T> = pairs.iter().map(|pair| pair.1).collect();
        for &(index, entry) in pairs.iter().rev() {
            starts[index as usize] -= 1;
            entries[starts[index as usize] as usize] = entry;
        }
        Self { starts, entries }
    }
}

impl<T> Index<usize> for Lists<T> {
    type Output = [T];

    fn index(&self, index: usize) -> &[T] {
        &self.entries[self.starts[index] as usize..self.starts[index + 1] as usize]
    }
}
