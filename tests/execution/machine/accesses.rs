//! Loads and stores, and how far they reach.

use super::shaped::{lane, positions};
use super::{Datum, Event, Machine, Ran, Reach, defined};
use crate::program::{Basis, Op, Shaped, Storage, Type, Value, minor_identity, wrap};

/// An allocation, and a row and a column in it.
pub type Address = [i128; 3];

#[derive(Clone, Default)]
pub struct Buffer {
    pub first: Address,
    pub sizes: Vec<i128>,
}

impl Buffer {
    pub fn address(&self, position: &[i128]) -> Address {
        let mut address = self.first;
        address.iter_mut().rev().zip(position.iter().rev()).for_each(|(it, by)| *it += by);
        address
    }
}

/// The tensors that writes make count down from this allocation. Such a write is no event.
const FIRST_COPY: i128 = -2;

/// How an access goes through its buffer.
struct Walk {
    buffer: Buffer,
    is_checked: bool,
    start: Vec<i128>,
    ty: Type,
    /// For each dimension of the vector, that of the buffer, and whether it is padded.
    along: Vec<(usize, bool)>,
    mask: Option<Value>,
    /// Those of a gather or a scatter, which take the place of the lanes' positions.
    offsets: Option<Value>,
    /// Whether the lanes that are masked off leave no gap.
    is_compressed: bool,
}

impl Machine<'_> {
    pub(super) fn buffer(&self, value: Value) -> &Buffer {
        &self.buffers[self.scalar(value).unwrap() as usize]
    }

    pub(super) fn handle(&mut self, buffer: Buffer) -> Datum {
        self.buffers.push(buffer);
        Some(self.buffers.len() as i128 - 1)
    }

    pub(super) fn copy(&mut self, tensor: Value) -> Buffer {
        let (original, allocation) =
            (self.buffer(tensor).clone(), FIRST_COPY - self.originals.len() as i128);
        self.originals.push(original.clone());
        Buffer { first: [allocation, 0, 0], ..original }
    }

    pub(super) fn access(&mut self, op: &Op, meaning: Shaped, lists: &[Basis]) -> Ran<Vec<Datum>> {
        let (function, operands) = (self.function, &op.operands);
        let first =
            usize::from(matches!(meaning, Shaped::Store | Shaped::Write | Shaped::AtomicAdd));
        let (buffer, rank) = (operands[first], function.ty(operands[first]).rank());
        let (indices, rest) = operands[first + 1..].split_at(rank);
        let (stored, fallback, mask) = match meaning {
            Shaped::Store | Shaped::Write | Shaped::AtomicAdd => {
                (operands.first(), None, rest.first())
            }
            Shaped::MaskedStore | Shaped::CompressStore => (rest.get(1), None, rest.first()),
            Shaped::Scatter => (rest.get(2), None, rest.get(1)),
            Shaped::Gather => (None, rest.get(2), rest.get(1)),
            Shaped::MaskedLoad | Shaped::ExpandLoad => (None, rest.get(1), rest.first()),
            _ => (None, rest.first(), rest.get(1)),
        };
        let ty = function.ty(*stored.or(op.results.first()).unwrap());
        let dimensions = lists.get(1).cloned().unwrap_or(minor_identity(function.ty(buffer), ty));
        let is_padded = |at: usize| lists.first().is_some_and(|it| it[at] == Some(0));
        let along =
            (0..ty.rank()).map(|at| (dimensions[at].unwrap() as usize, is_padded(at))).collect();
        let start = indices.iter().map(|&it| defined(self.scalar(it))).collect::<Ran<_>>()?;
        let offsets = matches!(meaning, Shaped::Gather | Shaped::Scatter).then(|| rest[0]);
        let mask = mask.copied().or(self.mask);
        let storage = function.ty(buffer).storage();
        let is_update = stored.is_some() && storage == Some(Storage::Tensor);
        let buffer = if is_update { self.copy(buffer) } else { self.buffer(buffer).clone() };
        let is_checked = storage == Some(Storage::FatBuffer);
        let is_compressed = matches!(meaning, Shaped::ExpandLoad | Shaped::CompressStore);
        let walk = Walk { buffer, is_checked, start, ty, along, mask, offsets, is_compressed };
        let addresses = self.addresses(op, &walk)?;
        let lanes =
            addresses.into_iter().enumerate().map(|(at, address)| match (address, stored) {
                (Some(address), Some(&value)) if meaning == Shaped::AtomicAdd => {
                    let old = self.load(address);
                    self.store(address, old.zip(self.scalar(value)).map(|(a, b)| wrap(a + b, 32)));
                    old
                }
                (Some(address), Some(&value)) => self.store(address, self.data[value][at]),
                (Some(address), None) => self.load(address),
                (None, _) => fallback.and_then(|&it| self.lane(it, at)),
            });
        let lanes = lanes.collect();
        Ok(if is_update { vec![self.handle(walk.buffer)] } else { lanes })
    }

    /// After the pointers and what is stored come a mask and a fallback, if there are any.
    pub(super) fn through_pointers(
        &mut self,
        pointers: Value,
        stored: Option<Value>,
        rest: &[Value],
    ) -> Ran<Vec<Datum>> {
        let count = self.lane_count(pointers);
        let lane = |at: usize| {
            if rest.first().map(|&mask| defined(self.lane(mask, at))).transpose()? == Some(0) {
                return Ok(rest.get(1).and_then(|&it| self.lane(it, at)));
            }
            let address = [-1, 0, defined(self.lane(pointers, at))?];
            Ok(match stored {
                Some(value) => self.store(address, self.lane(value, at)),
                None => self.load(address),
            })
        };
        (0..count).map(lane).collect()
    }

    /// The element of an affine access.
    pub(super) fn element(&mut self, op: &Op, buffer: Value) -> Ran<Address> {
        let start = self.address(&op.maps[0])?.into();
        let (buffer, ty, along) = (self.buffer(buffer).clone(), Type::Int(32), Vec::new());
        let walk = Walk {
            buffer,
            is_checked: false,
            start,
            ty,
            along,
            mask: None,
            offsets: None,
            is_compressed: false,
        };
        Ok(self.addresses(op, &walk)?[0].unwrap())
    }

    /// One for each lane, unless that is masked off or padded.
    fn addresses(&mut self, op: &Op, walk: &Walk) -> Ran<Vec<Option<Address>>> {
        let (buffer, mut addresses) = (&walk.buffer, Vec::<Option<Address>>::new());
        for position in positions(walk.ty) {
            // A mask has its dimensions in the order of the buffer's.
            let mut moves: Vec<_> = walk.along.iter().copied().zip(position).collect();
            moves.sort_unstable();
            let in_mask: Vec<i128> = moves.iter().map(|it| it.1).collect();
            let bit = walk.mask.map(|it| self.data[it][lane(self.function.ty(it), &in_mask)]);
            if bit.map(defined).transpose()? == Some(0) {
                addresses.push(None);
                continue;
            }
            let mut element = walk.start.clone();
            for &((dimension, _), by) in &moves {
                let offset = walk.offsets.map(|it| defined(self.data[it][by as usize]));
                let packed = walk.is_compressed.then(|| addresses.iter().flatten().count() as i128);
                element[dimension] += offset.unwrap_or(Ok(packed.unwrap_or(by)))?;
            }
            let leaves = |at: usize| !(0..buffer.sizes[at]).contains(&element[at]);
            let is_padded = walk.along.iter().any(|&(at, is_padded)| is_padded && leaves(at));
            let of_dimension = |at: usize| match leaves(at) {
                false => Reach::Inside,
                true if walk.is_checked || walk.along.contains(&(at, true)) => Reach::Padded,
                true => Reach::Outside,
            };
            self.trace.reach(op, (0..element.len()).map(of_dimension).max().unwrap());
            addresses.push((!is_padded).then(|| buffer.address(&element)));
        }
        Ok(addresses)
    }

    pub(super) fn load(&self, address: Address) -> Datum {
        let original = usize::try_from(FIRST_COPY - address[0]).map(|it| &self.originals[it]);
        match (self.memory.get(&address), original) {
            (Some(&stored), _) => stored,
            (None, Ok(original)) => self.load(original.address(&address[1..])),
            (None, Err(_)) => Some(wrap(address[0] * 37 + address[1] * 1021 + address[2], 32)),
        }
    }

    pub(super) fn store(&mut self, address: Address, datum: Datum) -> Datum {
        self.memory.insert(address, datum);
        self.trace.events.extend((address[0] > FIRST_COPY).then_some(Event::Store(address, datum)));
        datum
    }
}
