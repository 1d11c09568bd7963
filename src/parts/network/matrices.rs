//! The linear algebra that training and scoring share.

use ndarray::{Array2, ArrayView2};

/// Views rows of `width` numbers as a matrix.
pub fn matrix(numbers: &[f32], width: usize) -> ArrayView2<'_, f32> {
    ArrayView2::from_shape((numbers.len() / width, width), numbers)
        .expect("no more rows than the numbers fill")
}

/// The product of two matrices, row after row.
pub fn product(left: ArrayView2<f32>, right: ArrayView2<f32>) -> Vec<f32> {
    let mut out = Array2::zeros((left.nrows(), right.ncols()));
    ndarray::linalg::general_mat_mul(1.0, &left, &right, 0.0, &mut out);
    out.into_raw_vec_and_offset().0
}

/// Adds up 16 running sums in pairs, which the processor can do in parallel.
#[inline(always)]
pub fn sum_lanes(lanes: [f32; 16]) -> f32 {
    let [a, b, c, d] = std::array::from_fn(|i| (lanes[i] + lanes[i + 8]) + (lanes[i + 4] + lanes[i + 12]));
    (a + c) + (b + d)
}
