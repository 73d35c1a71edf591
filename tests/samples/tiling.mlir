// A tiled copy, as a tiling pass leaves it.
#row = affine_map<(row, col) -> ((row * 32 + col mod 32) floordiv 32)>

func.func @copy(%from: memref<64xf32>, %to: memref<8xf32>) {
  affine.for %i = 0 to 64 step 8 {
    affine.for %j = 0 to 8 {
      %v = affine.load %from[%i + %j] : memref<64xf32>
      affine.store %v, %to[(%i + %j) mod 8] : memref<8xf32>
    }
  }
  return
}
