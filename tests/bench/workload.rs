//! Large valid files, seeded. One function in ten has a finding.

use std::fmt::Write;

use fastrand::Rng;

const LINES_PER_FUNCTION: usize = 40;

fn functions(lines: usize, write: fn(usize, &mut Rng) -> String) -> String {
    let mut rng = Rng::with_seed(1);
    (0..lines / LINES_PER_FUNCTION).map(|number| write(number, &mut rng)).collect()
}

/// Blocked stencils.
pub fn mlir(lines: usize) -> String {
    functions(lines, |number, rng| {
        let (block, width) = (4 << rng.u32(..4), rng.u32(50..2000));
        let height = block * rng.u32(2..64);
        let shape = format!("memref<{height}x{width}xf64>");
        let lanes = if number % 10 == 0 { block } else { block - 1 };
        let mut body = String::new();
        for step in 1..=27 {
            let operation = ["addf", "mulf", "divf"][rng.usize(..3)];
            let (last, other) = (step - 1, rng.usize(..step));
            writeln!(body, "        %t{step} = arith.{operation} %t{last}, %t{other} : f64")
                .unwrap();
        }
        format!(
            "func.func @stencil{number}(%grid: {shape}, %out: memref<?xf64>, %n: index) {{
  affine.for %top = 0 to {height} step {block} {{
    affine.for %y = 0 to {block} {{
      affine.for %x = 1 to {width} {{
        %lane = affine.apply affine_map<(d0, d1) -> ((d0 + d1) mod {lanes})>(%top, %y)
        %edge = arith.cmpi sge, %x, %n : index
        %t0 = affine.load %grid[%top + %y, %x - 1] : {shape}
{body}        affine.store %t27, %out[%lane * {width} + %x] : memref<?xf64>
      }}
    }}
  }}
  return
}}
"
        )
    })
}

fn hash_steps(rng: &mut Rng, steps: usize) -> String {
    let mut body = String::new();
    for step in 1..=steps {
        let operation = ["add", "xor", "mul", "sub"][rng.usize(..4)];
        let other =
            if rng.bool() { format!("%h{}", step / 2) } else { rng.u32(2..70_000).to_string() };
        writeln!(body, "  %h{step} = {operation} i64 %h{}, {other}", step - 1).unwrap();
    }
    body
}

/// Hash table probes.
pub fn llvm(lines: usize) -> String {
    functions(lines, |number, rng| {
        let (buckets, body) = (rng.u32(100..5000), hash_steps(rng, 18));
        let limit = if number % 10 == 0 { buckets } else { buckets / 2 };
        format!(
            "define i64 @probe{number}(ptr %keys, i32 %count, i64 %salt) {{
start:
  %none = icmp eq i32 %count, 0
  br i1 %none, label %end, label %each
each:
  %k = phi i32 [ 0, %start ], [ %k.next, %step ]
  %slot = getelementptr inbounds i64, ptr %keys, i32 %k
  %h0 = load i64, ptr %slot
  %free = icmp eq i64 %h0, %salt
  br i1 %free, label %step, label %mix
mix:
{body}  %bucket = urem i64 %h0, {buckets}
  %near = icmp ult i64 %bucket, {limit}
  %new = select i1 %near, i64 %h18, i64 %bucket
  store i64 %new, ptr %slot
  br label %step
step:
  %k.next = add nuw i32 %k, 1
  %more = icmp ult i32 %k.next, %count
  br i1 %more, label %each, label %end
end:
  ret i64 %salt
}}
"
        )
    })
}

/// One function of many guarded blocks.
pub fn one_llvm_function(lines: usize) -> String {
    let mut text = "define i64 @long(ptr %p) {\n  br label %b0\n".to_owned();
    let blocks = lines / 5;
    for block in 0..blocks {
        let next = block + 1;
        writeln!(text, "b{block}:\n  %v{block} = load volatile i64, ptr %p").unwrap();
        writeln!(text, "  %w{block} = add i64 %v{block}, {next}").unwrap();
        writeln!(text, "  %c{block} = icmp eq i64 %w{block}, 7").unwrap();
        writeln!(text, "  br i1 %c{block}, label %b{blocks}, label %b{next}").unwrap();
    }
    text + &format!("b{blocks}:\n  ret i64 0\n}}\n")
}

/// One function of many loops in a row.
pub fn one_mlir_function(lines: usize) -> String {
    let one_loop = |number: usize| {
        let (step, period) = (number % 7 + 1, number + 2);
        format!(
            "  affine.for %i = 0 to %n step {step} {{
    %at = affine.apply affine_map<(d0) -> (d0 mod {period})>(%i)
    %v = affine.load %ring[%at] : memref<?xf64>
    %c{number} = arith.cmpi sle, %at, %n : index
  }}
"
        )
    };
    let loops: String = (0..lines / 5).map(one_loop).collect();
    format!("func.func @long(%ring: memref<?xf64>, %n: index) {{\n{loops}  return\n}}\n")
}
