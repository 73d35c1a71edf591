//! Products of atoms.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

/// A variable or a quotient, numbered so that a quotient follows all that it is made of.
pub type Atom = u32;

const FEW: usize = 3;

/// A product of atoms, the greatest first. The search copies and compares little else, so a short
/// one is two machine words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Monomial(Atoms);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Atoms {
    /// How many there are, and the atoms followed by zeros.
    Few(u8, [Atom; FEW]),
    Many(Rc<Vec<Atom>>),
}

impl Monomial {
    pub fn of(atom: Atom) -> Self {
        Self(Atoms::Few(1, [atom, 0, 0]))
    }

    fn from_sorted(atoms: &[Atom]) -> Self {
        Self(match *atoms {
            [] => Atoms::Few(0, [0; FEW]),
            [a] => Atoms::Few(1, [a, 0, 0]),
            [a, b] => Atoms::Few(2, [a, b, 0]),
            [a, b, c] => Atoms::Few(3, [a, b, c]),
            _ => Atoms::Many(Rc::new(atoms.to_vec())),
        })
    }

    #[inline]
    pub fn atoms(&self) -> &[Atom] {
        match &self.0 {
            Atoms::Few(count, atoms) => &atoms[..usize::from(*count)],
            Atoms::Many(atoms) => atoms,
        }
    }

    /// Whether it is the empty product.
    #[inline]
    pub fn is_one(&self) -> bool {
        matches!(self.0, Atoms::Few(0, _))
    }

    #[inline]
    pub fn holds(&self, atom: Atom) -> bool {
        match self.0 {
            Atoms::Few(0, _) => false,
            Atoms::Few(1, [only, ..]) => only == atom,
            _ => self.atoms().contains(&atom),
        }
    }

    pub fn times(&self, other: &Self) -> Self {
        match (self.atoms(), other.atoms()) {
            ([], _) => other.clone(),
            (_, []) => self.clone(),
            (&[a], &[b]) => Self::from_sorted(&[a.max(b), a.min(b)]),
            (own, others) => {
                let mut atoms = [own, others].concat();
                atoms.sort_unstable_by(|a, b| b.cmp(a));
                Self::from_sorted(&atoms)
            }
        }
    }

    #[inline]
    pub fn over(&self, divisor: &Self) -> Option<Self> {
        match (self.atoms(), divisor.atoms()) {
            (_, []) => Some(self.clone()),
            (_, &[first, ..]) if !self.holds(first) => None,
            ([_], [_]) => Some(Self::default()),
            (&[a, b], &[atom]) => Some(Self::of(if a == atom { b } else { a })),
            (own, others) => {
                let mut atoms = own.to_vec();
                for atom in others {
                    atoms.remove(atoms.iter().position(|own| own == atom)?);
                }
                Some(Self::from_sorted(&atoms))
            }
        }
    }
}

impl Default for Monomial {
    fn default() -> Self {
        Self::from_sorted(&[])
    }
}

impl Hash for Monomial {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.atoms().iter().for_each(|&atom| state.write_u32(atom));
    }
}

/// By degree first, an order that multiplication keeps.
impl Ord for Monomial {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (&Atoms::Few(own, [a, b, c]), &Atoms::Few(others, [x, y, z])) => {
                (own, a, b, c).cmp(&(others, x, y, z))
            }
            _ => (self.atoms().len(), self.atoms()).cmp(&(other.atoms().len(), other.atoms())),
        }
    }
}

impl PartialOrd for Monomial {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_and_long_products_multiply_divide_and_order_alike() {
        let mut rng = fastrand::Rng::with_seed(1);
        let product = |atoms: &[Atom]| {
            atoms.iter().fold(Monomial::default(), |all, &atom| all.times(&Monomial::of(atom)))
        };
        let sorted = |mut atoms: Vec<Atom>| {
            atoms.sort_unstable_by(|a, b| b.cmp(a));
            atoms
        };
        for _ in 0..2000 {
            let [a, b] = [(); 2].map(|()| sorted((0..rng.u8(..6)).map(|_| rng.u32(..3)).collect()));
            let (left, right) = (product(&a), product(&b));
            assert_eq!(left.times(&right).atoms(), sorted([&a[..], &b].concat()));
            assert_eq!(left.times(&right).over(&right).as_ref(), Some(&left));
            assert_eq!(left.cmp(&right), (a.len(), &a).cmp(&(b.len(), &b)));
            let count = |atoms: &[Atom], atom| atoms.iter().filter(|&&own| own == atom).count();
            let divides = (0..3).all(|atom| count(&a, atom) >= count(&b, atom));
            assert_eq!(left.over(&right).is_some(), divides);
            assert_eq!(left.holds(0), a.contains(&0));
        }
    }
}
