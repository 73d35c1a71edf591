define i8 @src(i8 noundef %x) {
  %r = mul nsw i8 %x, 2
  ret i8 %r
}

define i8 @tgt(i8 noundef %x) {
  %r = add nuw i8 %x, %x
  ret i8 %r
}
