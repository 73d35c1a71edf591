// The compare is always true with the setting `indexBits` at 64, but not at 32.
func.func @wide(%n: i32) -> i1 {
  %c0 = arith.constant 0 : index
  %i = arith.index_castui %n : i32 to index
  %fits = arith.cmpi sge, %i, %c0 : index
  return %fits : i1
}
