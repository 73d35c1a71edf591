//! Loops, branches and terminators.

use super::prelude::*;
use crate::mlir::dialect::Known::{Ordinary, Terminator, Transparent};
use crate::mlir::dialect::description::AttributeKind::{Integer, Integers, Irrelevant, Map, Unit};
use crate::mlir::dialect::meaning::{control, ids};

operations! {
    /// Runs its region from the greatest lower bound to below the least upper bound, by a positive
    /// constant step.
    "affine.for" => Known::AffineFor, AFFINE_FOR;
    /// Runs its region at each point of a box with affine bounds, in any order.
    "affine.parallel" => Known::AffineParallel, AFFINE_PARALLEL;
    /// Runs its first region if the operands are in an integer set, and else the second.
    "affine.if" => Known::AffineIf, AFFINE_IF;
    /// Ends the region of an affine operation, and gives its values.
    "affine.yield" => Terminator, YIELD;
    /// Runs its region from a lower bound to below an upper bound. `iter_args` carries values from
    /// one iteration to the next. The step must be positive.
    "scf.for" => Known::ScfFor, SCF_FOR;
    /// Runs its region at each point of a box, in any order. A race between iterations is undefined
    /// behaviour.
    "scf.parallel" => Known::ScfParallel, SCF_PARALLEL;
    /// Runs its region at each point of a box, each as a thread of its own.
    "scf.forall" => Known::ScfForall, SCF_FORALL;
    /// Runs its first region if a condition is true, and else the second.
    "scf.if" => Known::ScfIf, SCF_IF;
    /// Runs its two regions in turn, until the condition that ends the first is false.
    "scf.while" => Transparent, SCF_WHILE;
    /// Runs its region once. The region may have several blocks.
    "scf.execute_region" => Transparent, EXECUTE_REGION;
    /// Passes values to the second region of `scf.while` if a condition is true, and else to its results.
    "scf.condition" => Terminator, CONDITION;
    /// Ends the region of an `scf` operation, and gives its values.
    "scf.yield" => Terminator, YIELD;
    /// Ends the region of a `linalg` operation, and gives one element of each output.
    "linalg.yield" => Terminator, YIELD;
    /// Ends the region of `tensor.generate` or `tensor.pad`, and gives one element.
    "tensor.yield" => Terminator, YIELD;
    /// Returns from a function, with its results.
    "return" => Terminator, YIELD;
    /// Returns from a function, with its results.
    "func.return" => Terminator, YIELD;
    /// Goes to a block, and passes it its arguments.
    "cf.br" => Terminator, JUMP;
    /// Goes to the first block if a condition is true, and else to the second.
    "cf.cond_br" => Terminator, CONDITIONAL_JUMP;
    /// Stops the program with a message unless a condition is true.
    "cf.assert" => Ordinary, ASSERT;
    /// Goes to a block, and passes it its arguments.
    "llvm.br" => Terminator, JUMP;
    /// Goes to the first block if a condition is true, and else to the second. A condition that is
    /// poison is undefined behaviour.
    "llvm.cond_br" => Terminator, CONDITIONAL_JUMP;
    /// Promises that a condition is true. If it is not, the behaviour is undefined.
    "llvm.intr.assume" => Ordinary, ASSUME;
}

const FROM: Piece = Mark(b'=', "`=` and the lower bound");
const FROM_EACH: Piece = Mark(b'=', "`=` and the lower bounds");
const STEP: Piece = Word("`step`");
const VARIABLES: Piece = Within(b'(', &[Arguments]);
pub const ITER_ARGS: Piece =
    Optional(&[Word("`iter_args`"), Within(b'(', &[Initialized("inits")])]);
const ELSE: Piece = Optional(&[Word("`else`"), Region]);

const IF: Group = Group("condition", One, BOOL);
const VALUES: Group = Group("values", Variadic, Any);
pub const INITS: Group = Group("inits", Variadic, LikeResults);
const LOWER: Group = Group("lower", Variadic, INDEX);
const UPPER: Group = Group("upper", Variadic, INDEX);

const AFFINE_BODY: RegionRule = RegionRule { terminator: "affine.yield", yields: Yields::Results };
const SCF_BODY: RegionRule = RegionRule { terminator: "scf.yield", yields: Yields::Results };

pub const LOOP: Signature = Signature {
    results: (Variadic, Any),
    regions: &[AFFINE_BODY],
    arguments: RegionArguments::CountersAndResults,
    ..NO_VALUES
};
const LOOP_NEST: Signature = Signature {
    operands: &[LOWER, UPPER, Group("step", Variadic, INDEX), INITS],
    regions: &[UNCHECKED_REGION],
    ..LOOP
};
const BRANCH: Signature = Signature { arguments: RegionArguments::Any, ..LOOP };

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
    meaning: control::loop_nest,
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
    signature: Signature {
        operands: &[Group("operands", Variadic, INDEX)],
        arguments: RegionArguments::Counters,
        ..LOOP
    },
    meaning: control::loop_nest,
};

const AFFINE_IF: Grammar = Grammar {
    syntax: &[Applied("condition", "operands"), RESULTS, Region, ELSE, Dictionary],
    attributes: &[Attribute::required("condition", Map)],
    signature: Signature {
        operands: &[Group("operands", Variadic, INDEX)],
        regions: &[AFFINE_BODY, AFFINE_BODY],
        ..BRANCH
    },
    meaning: control::affine_if,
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
        Either(&[COLON, Type(T)], &[Implied(T, Width::Index)]),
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
        regions: &[SCF_BODY],
        ..LOOP
    },
    meaning: control::loop_nest,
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
    signature: Signature { arguments: RegionArguments::Counters, ..LOOP_NEST },
    meaning: control::loop_nest,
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
    meaning: control::loop_nest,
};

const SCF_IF: Grammar = Grammar {
    syntax: &[Operand("condition"), RESULTS, Region, ELSE, Dictionary],
    attributes: &[],
    signature: Signature { operands: &[IF], regions: &[SCF_BODY, SCF_BODY], ..BRANCH },
    meaning: control::scf_if,
};

const SCF_WHILE: Grammar = Grammar {
    syntax: &[
        Optional(&[Within(b'(', &[Initialized("inits")])]),
        COLON,
        FunctionType,
        Region,
        Word("`do`"),
        Region,
        Optional(&[Word("`attributes`"), Dictionary]),
    ],
    signature: Signature {
        operands: &[Group("inits", Variadic, Any)],
        regions: &[
            RegionRule { terminator: "scf.condition", yields: Yields::Results },
            RegionRule { terminator: "scf.yield", yields: Yields::Inits },
        ],
        arguments: RegionArguments::Inits,
        ..LOOP
    },
    meaning: control::while_loop,
    ..BARE
};

const EXECUTE_REGION: Grammar = Grammar {
    syntax: &[RESULTS, Region, Dictionary],
    signature: Signature { regions: &[SCF_BODY], ..BRANCH },
    ..BARE
};

pub const YIELD: Grammar = Grammar {
    syntax: &[Dictionary, Optional(&[Typed("values")])],
    signature: Signature { operands: &[VALUES], ..NO_VALUES },
    meaning: control::yielded,
    ..BARE
};
const CONDITION: Grammar = Grammar {
    syntax: &[Within(b'(', &[Operand("condition")]), Dictionary, Optional(&[Typed("values")])],
    signature: Signature { operands: &[IF, VALUES], ..NO_VALUES },
    ..YIELD
};

const JUMP: Grammar = Grammar {
    syntax: &[Successor("values"), Dictionary],
    attributes: &[irrelevant("branch_weights"), irrelevant("loop_annotation")],
    meaning: control::branch,
    ..YIELD
};
const CONDITIONAL_JUMP: Grammar = Grammar {
    syntax: &[
        Operand("condition"),
        Optional(&[Word("`weights`"), Value("branch_weights")]),
        Mark(b',', "`,` and a block"),
        Successor("true"),
        Mark(b',', "`,` and another block"),
        Successor("false"),
        Dictionary,
    ],
    signature: Signature {
        operands: &[IF, Group("true", Variadic, Any), Group("false", Variadic, Any)],
        ..NO_VALUES
    },
    ..JUMP
};
const ASSERT: Grammar = Grammar {
    syntax: &[Operand("condition"), Mark(b',', "`,` and a message"), Value("msg"), Dictionary],
    attributes: &[irrelevant("msg")],
    signature: Signature { operands: &[IF], ..NO_VALUES },
    ..BARE
};
const ASSUME: Grammar = Grammar {
    // A list in brackets would hold operand bundles.
    syntax: &[Operand("condition"), Unless(Kind::Open(b'[')), COLON, Type(T), Dictionary],
    attributes: &[irrelevant("op_bundle_sizes"), irrelevant("op_bundle_tags")],
    signature: Signature {
        operands: &[Group("condition", One, Is(T)), Group("bundles", Variadic, Any)],
        classes: [Class::Exactly(Width::Bits(1)), Class::Any],
        ..NO_VALUES
    },
    meaning: ids::holds,
};
