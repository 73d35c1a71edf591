use expect_test::{Expect, expect};

use super::*;
use crate::report::Block;

fn render(blocks: Vec<Block>) -> String {
    let lines = blocks.into_iter().flat_map(|block| match block {
        Block::Code(code) => vec![code],
        Block::Paragraph(prose) => vec![prose.to_string()],
        Block::List(lines) => lines.iter().map(|line| format!("- {line}")).collect(),
        Block::Table(rows) => rows.iter().map(|row| row.join(" | ")).collect(),
        Block::Reasons(_) | Block::Link { .. } => panic!("a map on its own cites nothing"),
    });
    lines.map(|line| line + "\n").collect()
}

fn hover(text: &str, form: Notation, expected: Expect) {
    expected.assert_eq(&render(parsed(text, form).hover(text, Budget::default())));
}

/// The words for each map, without the tables.
fn meanings(maps: &[&str], expected: Expect) {
    let words = |text: &&str| {
        let map = parsed(text, Notation::Map);
        let mut blocks = map.map().meaning(&Facts::default(), &|var| map.name(text, var));
        blocks.retain(|block| !matches!(block, Block::Table(_)));
        format!("{text}\n{}\n", render(blocks))
    };
    expected.assert_eq(&maps.iter().map(words).collect::<String>());
}

#[test]
fn the_answer_comes_first() {
    hover(
        "affine_map<(i, j)[n] -> ((i * n + j) mod n, (j mod 8) * 4)>",
        Notation::Map,
        expect![[r#"
        affine_map<(i, j)[n] -> (j mod n, (j mod 8) * 4)>
        Simplified:
        - `(a * c + b) mod c = b mod c`
        - assumes `n > 0`
        `j mod n` is at least `0`; `(j mod 8) * 4` is in `[0, 28]`, a multiple of 4.
    "#]],
    );
    hover(
        "\"(d0) -> (d0 mod 42), domain: d0 in [53, 71]\"",
        Notation::Xla,
        expect![[r#"
        "(d0) -> (d0 - 42), domain: d0 in [53, 71]"
        Simplified within the domain:
        - `a floordiv c = q` and `a mod c = a - q * c` where `0 <= a - q * c < c`
        `d0 - 42` is in `[11, 29]`.
        d0 | 53 | 54 | 55 | 56 | 57 | 58 | 59 | 60 | 61 | 62 | 63 | 64 | 65 | 66 | 67 | 68
        result | 11 | 12 | 13 | 14 | 15 | 16 | 17 | 18 | 19 | 20 | 21 | 22 | 23 | 24 | 25 | 26
    "#]],
    );
    hover(
        "(i) : (i >= 3, i >= 0)",
        Notation::Set,
        expect![[r#"
        (i) : (i >= 3)
        Simplified:
        - a constraint that holds wherever the others do can go
    "#]],
    );
}

#[test]
fn a_swizzle_can_be_seen() {
    hover(
        "(r, c) -> ((c + r floordiv 2) mod 4)",
        Notation::Map,
        expect![[r#"
        (r, c) -> ((c + r floordiv 2) mod 4)
        `(c + r floordiv 2) mod 4` is in `[0, 3]`.
        r ↓ c → | 0 | 1 | 2 | 3 | 4 | 5 | 6 | 7
        0 | 0 | 1 | 2 | 3 | 0 | 1 | 2 | 3
        1 | 0 | 1 | 2 | 3 | 0 | 1 | 2 | 3
        2 | 1 | 2 | 3 | 0 | 1 | 2 | 3 | 0
        3 | 1 | 2 | 3 | 0 | 1 | 2 | 3 | 0
        4 | 2 | 3 | 0 | 1 | 2 | 3 | 0 | 1
        5 | 2 | 3 | 0 | 1 | 2 | 3 | 0 | 1
        6 | 3 | 0 | 1 | 2 | 3 | 0 | 1 | 2
        7 | 3 | 0 | 1 | 2 | 3 | 0 | 1 | 2
    "#]],
    );
}

#[test]
fn a_part_speaks_of_itself() {
    let text = "%i + ((%j * 8 + 6) mod 4) * symbol(%n), (%j mod 3) * 2";
    let subscripts = parsed(text, Notation::Subscripts);
    let hover = |offset| {
        render(subscripts.hover_part(text, subscripts.part_at(offset).unwrap(), Budget::default()))
    };
    expect![[r#"
        2
        Simplified:
        - `(a * c + b) mod c = b mod c`
        (%j mod 3) * 2
        It is in `[0, 4]`, a multiple of 2.
    "#]]
    .assert_eq(&(hover(20) + &hover(52)));
}

#[test]
fn selections() {
    let maps = [
        "(i, j) -> (i, j)",
        "(i, j) -> (j, i)",
        "(i, j, k) -> (k, i, j)",
        "(i, j, k) -> (k, i)",
        "(i, j) -> (0, j)",
        "(i, j) -> (i, i)",
    ];
    meanings(
        &maps,
        expect![[r#"
        (i, j) -> (i, j)
        The identity.

        (i, j) -> (j, i)
        A permutation: the transpose.
        Its inverse is `(r0, r1) -> (r1, r0)`.

        (i, j, k) -> (k, i, j)
        A permutation of the dimensions.
        Its inverse is `(r0, r1, r2) -> (r1, r2, r0)`.

        (i, j, k) -> (k, i)
        A projection that drops `j`, with the others permuted.

        (i, j) -> (0, j)
        A broadcast: the same for every value of `i`.

        (i, j) -> (i, i)

    "#]],
    );
}

#[test]
fn linearizations() {
    let maps = [
        "(i, j, k) -> (i * 32 + j * 8 + k)",
        "(i, j)[o] -> (i + j * 4 + o)",
        "(i, j, k) -> (i * 12 + j * 8 + k)",
    ];
    meanings(
        &maps,
        expect![[r#"
        (i, j, k) -> (i * 32 + j * 8 + k)
        The row-major linearization of `? x 4 x 8`.
        Its inverse is `(r0) -> (r0 floordiv 32, (r0 floordiv 8) mod 4, r0 mod 8)`, where `0 <= j < 4` and `0 <= k < 8`.

        (i, j)[o] -> (i + j * 4 + o)
        The column-major linearization of `4 x ?`, at offset `o`.
        Its inverse is `(r0) -> ((r0 - o) mod 4, (r0 - o) floordiv 4)`, where `0 <= i < 4`.

        (i, j, k) -> (i * 12 + j * 8 + k)

    "#]],
    );
}

#[test]
fn tilings() {
    let maps = [
        "(i, j) -> (i floordiv 4, j floordiv 8, i mod 4, j mod 8)",
        "(x) -> (x floordiv 32, (x mod 32) floordiv 8, x mod 8)",
        "(x)[n] -> (x floordiv n, x mod n)",
        "(x) -> (x floordiv 8, x mod 4)",
    ];
    meanings(
        &maps,
        expect![[r#"
        (i, j) -> (i floordiv 4, j floordiv 8, i mod 4, j mod 8)
        A tiling of `i` by `4` and `j` by `8`.
        Its inverse is `(r0, r1, r2, r3) -> (r0 * 4 + r2, r1 * 8 + r3)`.

        (x) -> (x floordiv 32, (x mod 32) floordiv 8, x mod 8)
        A tiling: it splits `x` into `? x 4 x 8`.
        Its inverse is `(r0, r1, r2) -> (r0 * 32 + r1 * 8 + r2)`.

        (x)[n] -> (x floordiv n, x mod n)
        Its inverse is `(r0, r1) -> (r0 * n + r1)`, where `n > 0`.

        (x) -> (x floordiv 8, x mod 4)

    "#]],
    );
}

#[test]
fn other_inverses() {
    meanings(
        &[
            "(i, j) -> (i + j, j)",
            "(i)[n] -> (n - 2 * i)",
            "(i)[n] -> (i * n)",
            "(i, j) -> (i + j)",
        ],
        expect![[r#"
        (i, j) -> (i + j, j)
        Its inverse is `(r0, r1) -> (r0 - r1, r1)`.

        (i)[n] -> (n - 2 * i)
        Its inverse is `(r0) -> ((n - r0) floordiv 2)`.

        (i)[n] -> (i * n)

        (i, j) -> (i + j)

    "#]],
    );
}
