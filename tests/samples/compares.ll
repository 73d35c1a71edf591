; The middle of a binary search is always inside the array.
define i1 @middle_is_inside(i64 %low, i64 %high, i64 %length) {
entry:
  %ordered = icmp ult i64 %low, %high
  br i1 %ordered, label %check, label %done

check:
  %fits = icmp ule i64 %high, %length
  br i1 %fits, label %search, label %done

search:
  %sum = add nuw i64 %low, %high
  %middle = lshr i64 %sum, 1
  %inside = icmp ult i64 %middle, %length
  ret i1 %inside

done:
  ret i1 false
}

define i1 @few_pages(i32 %bytes) {
  %pages = udiv i32 %bytes, 4096
  %few = icmp ult i32 %pages, 3
  ret i1 %few
}
