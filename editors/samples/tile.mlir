func.func @tile(%i: index) -> index {
  %t = affine.apply affine_map<(i) -> ((i floordiv 4) floordiv 8)>(%i)
  return %t : index
}
