// Items that depend on one another: aliases, modules and chunks.
#split = affine_map<(d0)[s0] -> ((d0 floordiv s0) * s0 + d0 mod s0)>
#lane = affine_map<(d0, d1) -> ((d0 * 4 + d1) mod 4)>
#same = affine_map<(i, j) -> (j mod 4)>
#inside = affine_set<(d0) : (d0 >= 0, 15 - d0 >= 0)>
!buffer = memref<16xf32>

module @kernels {
  func.func @fill(%buffer: !buffer, %v: f32, %n: index) {
    affine.for %i = 0 to 4 {
      affine.for %j = 0 to 4 {
        %lane = affine.apply #lane(%i, %j)
        affine.if #inside(%lane) {
          affine.store %v, %buffer[%i * 4 + %j] : !buffer // "größe"
        }
      }
    }
    func.call @count(%n) : (index) -> ()
    return
  }

  func.func @count(%n: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.for %i = %c0 to %n step %c1 {
      %below = arith.cmpi slt, %i, %n : index
      "my.use"(%below) {map = #split, other = #same} : (i1) -> ()
    }
    return
  }
}

// -----

#lane = affine_map<(d0) -> ((d0 floordiv 4) floordiv 8)>
%0:2 = "my.pair"() : () -> (index, index)
"my.region"(%0#1) ({
^entry(%x: index):
  %y = affine.apply #lane(%x)
  "my.yield"(%y) : (index) -> ()
}) : (index) -> ()
