define i1 @fits(i32 %hash) {
entry:
  %bucket = urem i32 %hash, 10
  %fits = icmp ult i32 %bucket, 16
  ret i1 %fits
}
