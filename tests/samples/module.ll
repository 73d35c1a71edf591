; Items that depend on one another: a layout, types, globals, attributes and metadata.
target datalayout = "e-p:64:64-i64:64"

%pair = type { i32, i64 }

@table = global [4 x %pair] zeroinitializer
@second = global ptr getelementptr inbounds ([4 x %pair], ptr @table, i64 0, i64 1, i32 1)
@size = global i64 ptrtoint (ptr getelementptr (%pair, ptr null, i64 1) to i64)

declare range(i32 0, 10) i32 @digit() #0
declare void @use(i1)

define void @digits(ptr %p) #0 {
  %1 = call i32 @digit()
  %2 = icmp ult i32 %1, 10 ; by the declaration
  call void @use(i1 %2)
  %3 = load i8, ptr %p, !range !0
  %4 = icmp sgt i8 %3, 5
  call void @use(i1 %4)
  ret void
}

define <2 x i1> @lanes(<2 x i8> %x) {
  %"größe" = add <2 x i8> %x, <i8 1, i8 2>
  %same = icmp eq <2 x i8> %"größe", splat (i8 7)
  ret <2 x i1> %same
}

define void @clear(ptr %A, i64 %n, i64 %m) {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %loop, label %exit

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %row = mul nsw i64 %i, %m
  %at = getelementptr inbounds %pair, ptr %A, i64 %row
  store i32 0, ptr %at
  %inside = icmp slt i64 %i, %n
  call void @use(i1 %inside)
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop

exit:
  ret void
}

attributes #0 = { nounwind }

!0 = !{i8 0, i8 4}
