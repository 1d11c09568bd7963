//! Linear least squares, by the normal equations and a Cholesky decomposition.

/// Says that the dot product of the coefficients and the unknowns should be `total`.
pub struct Equation {
    pub coefficients: Vec<f64>,
    pub total: f64,
}

impl Equation {
    /// How far a solution is from satisfying the equation.
    pub fn error(&self, solution: &[f64]) -> f64 {
        (dot(&self.coefficients, solution) - self.total).abs()
    }
}

/// The values of the unknowns that minimise the sum of the squared errors, or zeros if none can be found.
pub fn least_squares(equations: &[Equation], unknowns: usize) -> Vec<f64> {
    // The normal equations are `AᵀA x = Aᵀb`. The matrix is symmetric, so its lower triangle is enough.
    let mut matrix: Vec<Vec<f64>> = (0..unknowns).map(|row| vec![0.0; row + 1]).collect();
    let mut right_side = vec![0.0; unknowns];
    for Equation { coefficients, total } in equations {
        for (row, coefficient) in coefficients.iter().enumerate() {
            right_side[row] += total * coefficient;
            for (cell, other) in matrix[row].iter_mut().zip(coefficients) {
                *cell += coefficient * other;
            }
        }
    }
    // A little ridge regularization gives 0 to any unknown that the equations do not determine.
    let trace: f64 = (0..unknowns).map(|i| matrix[i][i]).sum();
    for (i, row) in matrix.iter_mut().enumerate() {
        row[i] += 1e-12 * trace + 1e-12;
    }
    match cholesky(matrix) {
        Some(factor) => substitute(&factor, right_side),
        None => vec![0.0; unknowns],
    }
}

/// Turns the lower triangle of a matrix into the `L` for which `L Lᵀ` is that matrix, if there is one.
fn cholesky(mut matrix: Vec<Vec<f64>>) -> Option<Vec<Vec<f64>>> {
    for row in 0..matrix.len() {
        for column in 0..=row {
            let rest = matrix[row][column] - dot(&matrix[row][..column], &matrix[column][..column]);
            matrix[row][column] = if column < row { rest / matrix[column][column] } else { rest.sqrt() };
        }
        if !matrix[row][row].is_normal() {
            return None;
        }
    }
    Some(matrix)
}

/// Solves `L Lᵀ x = b` by forward and then backward substitution. `values` comes in as `b` and leaves as `x`.
fn substitute(factor: &[Vec<f64>], mut values: Vec<f64>) -> Vec<f64> {
    for (i, row) in factor.iter().enumerate() {
        values[i] = (values[i] - dot(&row[..i], &values[..i])) / row[i];
    }
    for (i, row) in factor.iter().enumerate().rev() {
        values[i] /= row[i];
        let solved = values[i];
        for (value, coefficient) in values[..i].iter_mut().zip(row) {
            *value -= coefficient * solved;
        }
    }
    values
}

fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fits_a_line_and_gives_zero_to_an_unused_unknown() {
        // The best line through (0, 1), (1, 2) and (2, 5) is 2/3 + 2x.
        let equations = [(0.0, 1.0), (1.0, 2.0), (2.0, 5.0)]
            .map(|(x, total)| Equation { coefficients: vec![1.0, 0.0, x], total });
        let solution = least_squares(&equations, 3);
        for (found, expected) in solution.iter().zip([2.0 / 3.0, 0.0, 2.0]) {
            assert!((found - expected).abs() < 1e-9, "{solution:?}");
        }
    }
}
