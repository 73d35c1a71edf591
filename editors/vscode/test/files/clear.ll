define void @clear(ptr %a, i64 %rows) {
entry:
  br label %row
row:
  %r = phi i64 [ 0, %entry ], [ %below, %latch ]
  br label %loop
loop:
  %i = phi i64 [ 0, %row ], [ %next, %body ]
  %inside = icmp ult i64 %i, 128
  br i1 %inside, label %body, label %trap
body:
  %slot = getelementptr [128 x i32], ptr %a, i64 %r, i64 %i
  store i32 0, ptr %slot
  %next = add i64 %i, 4
  %more = icmp ult i64 %next, 100
  br i1 %more, label %loop, label %latch
latch:
  %below = add i64 %r, 1
  %again = icmp ult i64 %below, %rows
  br i1 %again, label %row, label %done
trap:
  unreachable
done:
  ret void
}

define void @"<b>bold</b>"() {
"<img src=x>&amp;":
  ret void
}
