//! The matrix product: Accelerate on macOS, the `gemm` crate elsewhere.

/// A row-major matrix inside a slice.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    pub values: &'a [f32],
    pub rows: usize,
    pub columns: usize,
    pub stride: usize,
    /// Whether it enters the product as its transpose.
    pub transposed: bool,
}

impl<'a> Matrix<'a> {
    pub fn whole(values: &'a [f32], columns: usize) -> Self {
        Self {
            values,
            rows: values.len() / columns,
            columns,
            stride: columns,
            transposed: false,
        }
    }

    /// The same rows, and `count` of the columns.
    pub fn band(self, first: usize, count: usize) -> Self {
        Self {
            values: &self.values[first..],
            columns: count,
            ..self
        }
    }

    pub fn transpose(self) -> Self {
        Self {
            transposed: !self.transposed,
            ..self
        }
    }

    fn shape(&self) -> (usize, usize) {
        assert!(
            self.columns <= self.stride
                && (self.rows - 1) * self.stride + self.columns <= self.values.len()
        );
        if self.transposed {
            (self.columns, self.rows)
        } else {
            (self.rows, self.columns)
        }
    }
}

/// `output = scale × left × right`, where the rows of `output` start `stride` apart.
pub fn multiply(output: &mut [f32], stride: usize, left: Matrix, right: Matrix, scale: f32) {
    let ((rows, inner), (right_rows, columns)) = (left.shape(), right.shape());
    assert!(
        inner == right_rows && columns <= stride && (rows - 1) * stride + columns <= output.len()
    );

    #[cfg(not(target_os = "macos"))]
    {
        let steps = |matrix: &Matrix| {
            if matrix.transposed {
                (matrix.stride as isize, 1)
            } else {
                (1, matrix.stride as isize)
            }
        };
        let ((left_column, left_row), (right_column, right_row)) = (steps(&left), steps(&right));
        // SAFETY: the assertions above keep every access inside the three slices.
        #[rustfmt::skip]
        unsafe {
            gemm::gemm(
                rows, columns, inner,
                output.as_mut_ptr(), 1, stride as isize, false,
                left.values.as_ptr(), left_column, left_row,
                right.values.as_ptr(), right_column, right_row,
                0.0, scale, false, false, false, gemm::Parallelism::None,
            )
        };
    }

    #[cfg(target_os = "macos")]
    {
        const ROW_MAJOR: i32 = 101;
        let order = |matrix: &Matrix| if matrix.transposed { 112 } else { 111 };
        // SAFETY: the assertions above keep every access inside the three slices.
        #[rustfmt::skip]
        unsafe {
            cblas_sgemm(
                ROW_MAJOR, order(&left), order(&right), rows as i32, columns as i32, inner as i32,
                scale, left.values.as_ptr(), left.stride as i32, right.values.as_ptr(), right.stride as i32,
                0.0, output.as_mut_ptr(), stride as i32,
            )
        };
    }
}

#[cfg(target_os = "macos")]
#[link(name = "Accelerate", kind = "framework")]
#[rustfmt::skip]
unsafe extern "C" {
    fn cblas_sgemm(
        layout: i32, transpose_a: i32, transpose_b: i32, m: i32, n: i32, k: i32,
        alpha: f32, a: *const f32, a_stride: i32, b: *const f32, b_stride: i32,
        beta: f32, c: *mut f32, c_stride: i32,
    );
}
