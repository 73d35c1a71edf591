//! The functions of the C library whose meaning is known.

use super::Machine;
use crate::llvm::refine::annotations::{Annotation, is_listed};
use crate::llvm::refine::call_site::CallSite;
use crate::llvm::refine::value::{Scalar, ScalarType, Value};
use crate::llvm::refine::world::{Dispute, Insight, Object, ObjectKind, World};
use crate::llvm::refine::{Modelled, Role, terms};
use crate::prove::Cap;
use crate::prove::bits::{BinOp, Flags, Op, Pred, Sign, Term, UnOp};

const COMPARED_BYTES: Cap = Cap::new(64, "bytes that `memcmp` compares");
const STRING_BYTES: Cap = Cap::new(256, "bytes in a string");

/// Each pointer that these are given is the start of a string, or of room for one.
const OF_STRINGS: &str = "strlen strchr strrchr strcmp strcpy stpcpy strcat strstr";

/// These read a byte at each of their pointers, unless their last argument is zero.
const OF_RANGES: &str = "memchr strncmp strnlen";

/// What the header of a library function may say, and is true of it anyway.
const INFERRED: &str = "memory argmemonly readonly readnone captures nocapture noundef allocptr";

/// What these say of themselves as allocators.
const OF_ALLOCATORS: [(&str, &str); 5] = [
    ("malloc", "allockind ( \"alloc,uninitialized\" )"),
    ("malloc", "allocsize ( 0 )"),
    ("calloc", "allockind ( \"alloc,zeroed\" )"),
    ("calloc", "allocsize ( 0 , 1 )"),
    ("free", "allockind ( \"free\" )"),
];

impl<W: World> Machine<'_, W> {
    /// `None` if it is left to be a call.
    pub(super) fn library_call(
        &mut self,
        site: &CallSite,
        arguments: &[Value],
        shape: &[ScalarType],
    ) -> Modelled<Option<Value>> {
        let Some(name) = site.callee.as_deref().filter(|_| site.may_be_builtin && !site.has_floats)
        else {
            return Ok(None);
        };
        let (name, scalars) = (&name[1..], arguments.concat());
        let count = scalars.last().and_then(|it| terms::as_number(&it.bits)).unwrap_or(0);
        let reads_a_byte = is_listed(OF_STRINGS, name) || is_listed(OF_RANGES, name) && count > 0;
        let is_string = |it: &&Scalar| it.provenance.is_some() && reads_a_byte;
        // The target's call is matched with the source's, so only the source has more to tell.
        for string in scalars.iter().filter(is_string).filter(|_| self.side.role == Role::Source) {
            self.accessible(std::slice::from_ref(string), &Term::int(8, 1));
        }
        let has_pointers = scalars.iter().any(|it| it.provenance.is_some());
        let is_known = |it: &Annotation| match it.name() {
            "tail" => !has_pointers || name == "free",
            "noalias" => it.position == 1,
            "nofree" => name != "free",
            "allockind" | "allocsize" => {
                OF_ALLOCATORS.iter().any(|row| row.0 == name && it.is(row.1))
            }
            word => it.is_harmless() || is_listed(INFERRED, word),
        };
        let may_do_its_work = match name {
            "malloc" | "calloc" => site.effects.inaccessible.writes,
            "free" => site.effects.arguments.writes && site.rights_on(0).writes,
            _ => {
                !has_pointers
                    || site.effects.arguments.reads && (0..2).all(|it| site.rights_on(it).reads)
            }
        };
        if scalars.len() != arguments.len()
            || !may_do_its_work
            || !site.annotations.iter().all(is_known)
        {
            return Ok(None);
        }
        let width = self.pointer_width();
        let is_size = |ty: ScalarType| !ty.is_pointer && width == Ok(ty.width);
        let (follows_bytes, follows_heap) =
            (self.world.insight() >= Insight::Bytes, self.world.insight() == Insight::Lifetimes);
        let is_pointer = |it: &Scalar| it.provenance.is_some();
        let result = match (name, &scalars[..], shape) {
            ("ffs" | "ffsl" | "ffsll", [number], [ScalarType { width: 32, is_pointer: false }])
                if !has_pointers && matches!(number.bits.width(), 32 | 64) =>
            {
                Some(first_set_bit(&self.library_argument(number)).into())
            }
            ("abs", [number], &[ty @ ScalarType { width: 32, is_pointer: false }])
            | ("labs", [number], &[ty @ ScalarType { width: 32 | 64, is_pointer: false }])
            | ("llabs", [number], &[ty @ ScalarType { width: 64, is_pointer: false }])
                if ty == number.ty() =>
            {
                let number = self.library_argument(number);
                Some(terms::apply(Op::Abs, Flags::MIN_POISON, ty.width, &[&number]).into())
            }
            ("memcmp" | "bcmp", [a, b, size], [ScalarType { width: 32, is_pointer: false }])
                if is_pointer(a) && is_pointer(b) && is_size(size.ty()) =>
            {
                self.compare_memory([a, b], size, name == "memcmp", follows_bytes)?
            }
            ("strlen", [string], &[ty]) if has_pointers && is_size(ty) && follows_bytes => {
                self.string_length(string)?.map(|length| Term::int(ty.width, length.into()).into())
            }
            ("malloc", [_], [ty]) | ("calloc", [_, _], [ty])
                if follows_heap && ty.is_pointer && scalars.iter().all(|it| is_size(it.ty())) =>
            {
                Some(self.allocate_on_heap(&scalars)?)
            }
            ("free", [pointer], []) if follows_heap && has_pointers => {
                let pointer =
                    self.well_defined(std::slice::from_ref(pointer), "frees poison or `undef`");
                return Ok(self.world.free(self.at, &pointer[0])?.then(Vec::new));
            }
            _ => None,
        };
        Ok(result.map(|scalar| vec![scalar]))
    }

    fn library_argument(&mut self, number: &Scalar) -> Term {
        let (_, conditions) =
            self.world.choices().well_defined(self.role, std::slice::from_ref(number));
        let is_needed = self.world.reads_loosely(Dispute::LibraryNeedsDefined);
        for condition in conditions {
            self.require(
                terms::implies(&is_needed, &condition),
                "passes poison or `undef` to the library",
            );
        }
        number.bits.clone()
    }

    fn byte_at(&mut self, pointer: &Scalar, offset: u64) -> Modelled<Term> {
        Ok(self.read(Self::byte_access(pointer.after(offset)))?.remove(0).bits)
    }

    /// Of the result, only whether it is zero is specified, and for `memcmp` its sign.
    fn compare_memory(
        &mut self,
        pointers: [&Scalar; 2],
        size: &Scalar,
        is_ordered: bool,
        follows_bytes: bool,
    ) -> Modelled<Option<Scalar>> {
        let Some(count) = terms::as_number(&size.bits) else { return Ok(None) };
        let pointers = pointers.map(|it| self.accessible(std::slice::from_ref(it), &size.bits));
        if !follows_bytes || !COMPARED_BYTES.admits(count as usize) {
            return Ok(None);
        }
        let (chosen, mut result) = (self.unspecified(32), Term::int(32, 0));
        let unless = |pred, otherwise| {
            terms::choose(&terms::test_number(pred, &chosen, 0), &chosen, &Term::int(32, otherwise))
        };
        let [below, above] = match is_ordered {
            true => [unless(Pred::Slt, -1), unless(Pred::Sgt, 1)],
            false => [unless(Pred::Ne, 1), unless(Pred::Ne, 1)],
        };
        for offset in (0..count).rev() {
            let (a, b) = (self.byte_at(&pointers[0], offset)?, self.byte_at(&pointers[1], offset)?);
            let differing = terms::choose(&terms::test(Pred::Ult, &a, &b), &below, &above);
            let differing = terms::poison_unless(
                &differing,
                &terms::and(&terms::is_value(&a), &terms::is_value(&b)),
            );
            result = terms::choose(&terms::test(Pred::Eq, &a, &b), &result, &differing);
        }
        Ok(Some(result.into()))
    }

    /// `None` unless each byte up to the end is a known number.
    fn string_length(&mut self, string: &Scalar) -> Modelled<Option<u64>> {
        let start = self.accessible(std::slice::from_ref(string), &Term::int(8, 1));
        for length in STRING_BYTES.take(0_u64..) {
            self.require_dereferenceable(
                &start,
                &Term::int(64, (length + 1).into()),
                &Term::bool(true),
            );
            match terms::as_number(&self.byte_at(&start, length)?) {
                Some(0) => return Ok(Some(length)),
                Some(_) => {}
                None => break,
            }
        }
        Ok(None)
    }

    /// `malloc` has one factor, and `calloc` two.
    fn allocate_on_heap(&mut self, factors: &[Scalar]) -> Modelled<Scalar> {
        let factors = self.well_defined(factors, "allocates an undefined number of bytes");
        let (size, overflows) = match &factors[..] {
            [count, size] if terms::as_number(&count.bits) != Some(1) => {
                let (count, size) = (&count.bits, &size.bits);
                let overflows = Op::Overflows(BinOp::Mul, Sign::Unsigned);
                let overflows =
                    terms::holds(&terms::apply(overflows, Flags::NONE, 1, &[count, size]));
                let zero = Term::int(size.width(), 0);
                (
                    terms::choose(&overflows, &zero, &terms::binary(BinOp::Mul, count, size)),
                    overflows,
                )
            }
            _ => (factors[factors.len() - 1].bits.clone(), Term::bool(false)),
        };
        let kind = ObjectKind::Heap { is_zeroed: factors.len() == 2 };
        let name = self.side.view.function.name(self.at).into();
        let pointer = self.world.allocate(self.at, Object { name, size, align: 1, kind })?;
        Ok(Scalar::choose(&overflows, &pointer.ty().zero(), &pointer))
    }
}

/// The position of the lowest bit that is set, from one; or zero.
fn first_set_bit(number: &Term) -> Term {
    let zeros = terms::apply(Op::Unary(UnOp::Cttz), Flags::NONE, number.width(), &[number]);
    let position =
        terms::binary(BinOp::Add, &terms::resize(&zeros, Sign::Unsigned, 32), &Term::int(32, 1));
    terms::choose(&terms::test_number(Pred::Eq, number, 0), &Term::int(32, 0), &position)
}
