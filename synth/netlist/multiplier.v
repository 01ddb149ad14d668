// A Yosys technology map for signed multipliers, by Baugh and Wooley's method.
//
// Left alone, Yosys sign-extends both operands to the product's width, which nearly doubles the
// cells and makes every change of sign ripple through them. No ASIC tool would.
(* techmap_celltype = "$mul" *)
module signed_multiplier (A, B, Y);
  parameter A_SIGNED = 0;
  parameter B_SIGNED = 0;
  parameter A_WIDTH = 1;
  parameter B_WIDTH = 1;
  parameter Y_WIDTH = 1;

  input [A_WIDTH-1:0] A;
  input [B_WIDTH-1:0] B;
  output [Y_WIDTH-1:0] Y;

  wire _TECHMAP_FAIL_ = !A_SIGNED || !B_SIGNED || A_WIDTH < 2 || B_WIDTH < 2;

  // A term with one sign bit in it counts negative: -t is (1 - t) - 1, and BIAS gathers the -1s.
  localparam [Y_WIDTH-1:0] UNIT = 1;
  localparam [Y_WIDTH-1:0] BIAS =
      (UNIT << (A_WIDTH - 1)) + (UNIT << (B_WIDTH - 1)) - (UNIT << (A_WIDTH + B_WIDTH - 1));
  localparam [A_WIDTH-1:0] SIGN = {1'b1, {(A_WIDTH - 1) {1'b0}}};

  wire [Y_WIDTH*(B_WIDTH+1)-1:0] sums;
  assign sums[0+:Y_WIDTH] = BIAS;
  genvar row;
  generate
    for (row = 0; row < B_WIDTH; row = row + 1) begin : rows
      wire [A_WIDTH-1:0] terms = (A & {A_WIDTH{B[row]}}) ^ (row == B_WIDTH - 1 ? ~SIGN : SIGN);
      wire [Y_WIDTH-1:0] placed = terms << row;
      assign sums[Y_WIDTH*(row+1)+:Y_WIDTH] = sums[Y_WIDTH*row+:Y_WIDTH] + placed;
    end
  endgenerate
  assign Y = sums[Y_WIDTH*B_WIDTH+:Y_WIDTH];
endmodule
