//! Loops and branches of the `affine` and `scf` dialects.

use super::{COLON, INDEX, NO_VALUES, op};
use crate::mlir::dialect::description::AttributeKind::{Integer, Integers, Irrelevant, Map, Unit};
use crate::mlir::dialect::description::Constraint::{Any, Fixed, Is, LikeResults};
use crate::mlir::dialect::description::Count::{One, Variadic};
use crate::mlir::dialect::description::Piece::{
    Applied, Argument, Arguments, Arrow, Bound, Dictionary, Either, Expressions, Implied,
    Initialized, Mark, Mixed, Operand, Operands, Optional, Region, ResultTypes, Sets, Type, Value,
    Within, Word,
};
use crate::mlir::dialect::description::Variable::T;
use crate::mlir::dialect::description::{
    Attribute, Class, Description, Grammar, Group, Piece, Signature,
};
use crate::mlir::dialect::{IntegerType, Known};

pub static OPERATIONS: &[Description] = &[
    op("affine.for", Known::AffineFor, AFFINE_FOR),
    op("affine.parallel", Known::AffineParallel, AFFINE_PARALLEL),
    op("affine.if", Known::AffineIf, AFFINE_IF),
    op("scf.for", Known::ScfFor, SCF_FOR),
    op("scf.parallel", Known::ScfParallel, SCF_PARALLEL),
    op("scf.forall", Known::ScfForall, SCF_FORALL),
    op("scf.if", Known::ScfIf, SCF_IF),
];

const FROM: Piece = Mark(b'=', "`=` and the lower bound");
const FROM_EACH: Piece = Mark(b'=', "`=` and the lower bounds");
const TO: Piece = Word("`to`");
const STEP: Piece = Word("`step`");
const VARIABLES: Piece = Within(b'(', &[Arguments]);
const RESULTS: Piece = Optional(&[Arrow, ResultTypes]);
const ITER_ARGS: Piece = Optional(&[Word("`iter_args`"), Within(b'(', &[Initialized("inits")])]);
const ELSE: Piece = Optional(&[Word("`else`"), Region]);

const INITS: Group = Group("inits", Variadic, LikeResults);
const LOWER: Group = Group("lower", Variadic, INDEX);
const UPPER: Group = Group("upper", Variadic, INDEX);
const LOOP: Signature = Signature { results: (Variadic, Any), regions: 1, ..NO_VALUES };
const LOOP_NEST: Signature =
    Signature { operands: &[LOWER, UPPER, Group("step", Variadic, INDEX), INITS], ..LOOP };
const BRANCH: Signature = Signature { regions: 2, ..LOOP };

const AFFINE_FOR: Grammar = Grammar {
    syntax: &[
        Argument,
        FROM,
        Bound("lowerBoundMap", "lower", "max"),
        TO,
        Bound("upperBoundMap", "upper", "min"),
        Optional(&[STEP, Value("step")]),
        ITER_ARGS,
        RESULTS,
        Region,
        Dictionary,
    ],
    attributes: &[
        Attribute::required("lowerBoundMap", Map),
        Attribute::required("upperBoundMap", Map),
        Attribute::defaulted("step", Integer, 1),
    ],
    signature: Signature { operands: &[LOWER, UPPER, INITS], ..LOOP },
};

const AFFINE_PARALLEL: Grammar = Grammar {
    syntax: &[
        VARIABLES,
        FROM_EACH,
        Within(b'(', &[Expressions("lowerBoundsMap", "operands")]),
        TO,
        Within(b'(', &[Expressions("upperBoundsMap", "operands")]),
        Optional(&[STEP, Value("steps")]),
        Optional(&[Word("`reduce`"), Value("reductions")]),
        RESULTS,
        Region,
        Dictionary,
    ],
    attributes: &[
        Attribute::required("lowerBoundsMap", Map),
        Attribute::required("upperBoundsMap", Map),
        Attribute::defaulted("lowerBoundsGroups", Integers, 1),
        Attribute::defaulted("upperBoundsGroups", Integers, 1),
        Attribute::defaulted("steps", Integers, 1),
        Attribute::optional("reductions", Irrelevant),
    ],
    signature: Signature { operands: &[Group("operands", Variadic, INDEX)], ..LOOP },
};

const AFFINE_IF: Grammar = Grammar {
    syntax: &[Applied("condition", "operands"), RESULTS, Region, ELSE, Dictionary],
    attributes: &[Attribute::required("condition", Map)],
    signature: Signature { operands: &[Group("operands", Variadic, INDEX)], ..BRANCH },
};

const SCF_FOR: Grammar = Grammar {
    syntax: &[
        Optional(&[Sets("`unsigned`", "unsignedCmp")]),
        Argument,
        FROM,
        Operand("lower"),
        TO,
        Operand("upper"),
        STEP,
        Operand("step"),
        ITER_ARGS,
        RESULTS,
        Either(&[COLON, Type(T)], &[Implied(T, IntegerType::INDEX)]),
        Region,
        Dictionary,
    ],
    attributes: &[Attribute::optional("unsignedCmp", Unit)],
    signature: Signature {
        operands: &[
            Group("lower", One, Is(T)),
            Group("upper", One, Is(T)),
            Group("step", One, Is(T)),
            INITS,
        ],
        classes: [Class::Scalar, Class::Any],
        ..LOOP
    },
};

const SCF_PARALLEL: Grammar = Grammar {
    syntax: &[
        VARIABLES,
        FROM_EACH,
        Within(b'(', &[Operands("lower")]),
        TO,
        Within(b'(', &[Operands("upper")]),
        STEP,
        Within(b'(', &[Operands("step")]),
        Optional(&[Word("`init`"), Within(b'(', &[Operands("inits")])]),
        RESULTS,
        Region,
        Dictionary,
    ],
    attributes: &[],
    signature: LOOP_NEST,
};

const SCF_FORALL: Grammar = Grammar {
    syntax: &[
        VARIABLES,
        Either(
            &[Word("`in`"), Within(b'(', &[Mixed("staticUpperBound", "upper")])],
            &[
                FROM_EACH,
                Within(b'(', &[Mixed("staticLowerBound", "lower")]),
                TO,
                Within(b'(', &[Mixed("staticUpperBound", "upper")]),
                STEP,
                Within(b'(', &[Mixed("staticStep", "step")]),
            ],
        ),
        Optional(&[Word("`shared_outs`"), Within(b'(', &[Initialized("inits")])]),
        RESULTS,
        Region,
        Dictionary,
    ],
    attributes: &[
        Attribute::defaulted("staticLowerBound", Integers, 0),
        Attribute::required("staticUpperBound", Integers),
        Attribute::defaulted("staticStep", Integers, 1),
        Attribute::optional("mapping", Irrelevant),
    ],
    signature: LOOP_NEST,
};

const SCF_IF: Grammar = Grammar {
    syntax: &[Operand("condition"), RESULTS, Region, ELSE, Dictionary],
    attributes: &[],
    signature: Signature {
        operands: &[Group("condition", One, Fixed(IntegerType::BOOL))],
        ..BRANCH
    },
};
