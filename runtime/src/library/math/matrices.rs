//! 4 by 4 matrices, as arrays of 16 numbers. They act on row vectors, so 12 to 14 are the translation.

use crate::error::{Fault, Result};
use crate::heap::Array;
use crate::value::Value;
use crate::vm::State;
use crate::vm::convert::FromGml;
use crate::vm::serialization::saved_fields;
use std::array::from_fn;

functions! {
    matrix_build_identity,
    matrix_build,
    matrix_build_lookat,
    matrix_build_projection_ortho,
    matrix_build_projection_perspective,
    matrix_build_projection_perspective_fov,
    matrix_multiply,
    matrix_inverse,
    matrix_transform_vertex,
    matrix_get,
    matrix_set,
    matrix_stack_push,
    matrix_stack_pop,
    matrix_stack_set,
    matrix_stack_top,
    matrix_stack_clear,
    matrix_stack_is_empty,
}

/// GameMaker's limit.
const MAX_STACK_DEPTH: usize = 50;

choices! {
    pub enum Stage: "`matrix_view`, `matrix_projection` or `matrix_world`" {
        View = 0,
        Projection = 1,
        State = 2,
    }
}

type Vector = [f64; 3];

#[derive(Clone, Copy)]
pub struct Matrix([[f64; 4]; 4]);

#[derive(Clone)]
pub(crate) struct Transforms {
    stages: [Matrix; 3],
    /// What is on top when nothing has been pushed.
    base: Matrix,
    stack: Vec<Matrix>,
}

saved_fields!(Matrix: 0);
saved_fields!(Transforms: stages, base, stack);

impl Default for Transforms {
    fn default() -> Transforms {
        Transforms { stages: [IDENTITY; 3], base: IDENTITY, stack: Vec::new() }
    }
}

impl Transforms {
    fn top(&mut self) -> &mut Matrix {
        self.stack.last_mut().unwrap_or(&mut self.base)
    }
}

impl State {
    pub(crate) fn matrices(&self) -> [[f64; 16]; 3] {
        self.library.transforms.stages.map(|matrix| from_fn(|at| matrix.0[at / 4][at % 4]))
    }
}

const IDENTITY: Matrix = Matrix::scaling([1.0; 3]);

impl FromGml for Matrix {
    fn from_gml(value: Value, w: &mut State) -> Result<Matrix> {
        let mut matrix = IDENTITY;
        for (index, cell) in matrix.0.as_flattened_mut().iter_mut().enumerate() {
            let number = value
                .as_array()
                .and_then(|array| w.heap.as_number(w.heap.array_get(array, index)?));
            *cell = number.ok_or_else(|| w.expected("an array of 16 numbers", value))?;
        }
        Ok(matrix)
    }
}

/// Writes the numbers to the start of `result`, or of a new array.
fn output(w: &mut State, numbers: &[f64], result: Option<Array>) -> Result<Array> {
    let array = result.map_or_else(|| w.heap.new_filled_array(numbers.len(), Value::ZERO), Ok)?;
    for (index, number) in numbers.iter().enumerate() {
        w.heap.array_set(array, index, Value::foreign_real(*number))?;
    }
    Ok(array)
}

impl Matrix {
    const fn scaling([x, y, z]: Vector) -> Matrix {
        Matrix([[x, 0.0, 0.0, 0.0], [0.0, y, 0.0, 0.0], [0.0, 0.0, z, 0.0], [0.0, 0.0, 0.0, 1.0]])
    }

    /// About the x, y or z axis, which are 0, 1 and 2.
    fn rotation(axis: usize, degrees: f64) -> Matrix {
        let (sine, cosine) = libm::sincos(degrees.to_radians());
        let (Matrix(mut rows), a, b) = (IDENTITY, (axis + 1) % 3, (axis + 2) % 3);
        (rows[a][a], rows[a][b], rows[b][a], rows[b][b]) = (cosine, -sine, sine, cosine);
        Matrix(rows)
    }

    fn translated(mut self, [x, y, z]: Vector) -> Matrix {
        self.0[3] = [x, y, z, 1.0];
        self
    }

    /// The identity if the view has no width, height or depth.
    fn projection(x_scale: f64, y_scale: f64, near: f64, far: f64, perspective: bool) -> Matrix {
        let z_scale = if perspective { far } else { 1.0 } / (far - near);
        if !(x_scale + y_scale + z_scale).is_finite() {
            return IDENTITY;
        }
        let mut matrix =
            Matrix::scaling([x_scale, y_scale, z_scale]).translated([0.0, 0.0, -near * z_scale]);
        if perspective {
            (matrix.0[2][3], matrix.0[3][3]) = (1.0, 0.0);
        }
        matrix
    }

    fn transform(&self, vector: [f64; 4]) -> [f64; 4] {
        from_fn(|column| (0..4).map(|row| vector[row] * self.0[row][column]).sum())
    }

    fn then(self, second: Matrix) -> Matrix {
        Matrix(self.0.map(|row| second.transform(row)))
    }

    /// By Gauss-Jordan elimination.
    fn inverse(self) -> Option<Matrix> {
        let mut rows: [[f64; 8]; 4] =
            from_fn(|row| from_fn(|at| [self, IDENTITY][at / 4].0[row][at % 4]));
        for column in 0..4 {
            let largest = (column..4)
                .max_by(|a, b| rows[*a][column].abs().total_cmp(&rows[*b][column].abs()))?;
            rows.swap(column, largest);
            let divisor = Some(rows[column][column]).filter(|divisor| divisor.is_normal())?;
            let pivot = rows[column].map(|cell| cell / divisor);
            rows = rows.map(|row| from_fn(|at| row[at] - row[column] * pivot[at]));
            rows[column] = pivot;
        }
        Some(Matrix(rows.map(|row| from_fn(|at| row[4 + at]))))
    }

    fn output(self, w: &mut State, result: Option<Array>) -> Result<Array> {
        output(w, self.0.as_flattened(), result)
    }
}

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: Vector, b: Vector) -> Vector {
    from_fn(|at| a[(at + 1) % 3] * b[(at + 2) % 3] - a[(at + 2) % 3] * b[(at + 1) % 3])
}

fn normalised(vector: Vector) -> Vector {
    let length = dot(vector, vector).sqrt();
    if length == 0.0 { vector } else { vector.map(|part| part / length) }
}

/// The matrix that changes nothing.
pub fn matrix_build_identity(w: &mut State) -> Result<Array> {
    IDENTITY.output(w, None)
}

/// The matrix that rotates about y, x and z by degrees, then scales, then moves. Like the other
/// functions with a `result`, it fills that array if there is one.
#[allow(clippy::too_many_arguments)]
pub fn matrix_build(
    w: &mut State,
    x: f64,
    y: f64,
    z: f64,
    x_rotation: f64,
    y_rotation: f64,
    z_rotation: f64,
    x_scale: f64,
    y_scale: f64,
    z_scale: f64,
    result: Option<Array>,
) -> Result<Array> {
    Matrix::rotation(1, y_rotation)
        .then(Matrix::rotation(0, x_rotation))
        .then(Matrix::rotation(2, z_rotation))
        .then(Matrix::scaling([x_scale, y_scale, z_scale]))
        .translated([x, y, z])
        .output(w, result)
}

/// The view matrix of a camera at one point that faces another.
#[allow(clippy::too_many_arguments)]
pub fn matrix_build_lookat(
    w: &mut State,
    x_from: f64,
    y_from: f64,
    z_from: f64,
    x_to: f64,
    y_to: f64,
    z_to: f64,
    x_up: f64,
    y_up: f64,
    z_up: f64,
    result: Option<Array>,
) -> Result<Array> {
    let forward = normalised([x_to - x_from, y_to - y_from, z_to - z_from]);
    let right = normalised(cross([x_up, y_up, z_up], forward));
    let axes = [right, cross(forward, right), forward];
    let turn =
        from_fn(|row| from_fn(|column| if row.max(column) < 3 { axes[column][row] } else { 0.0 }));
    Matrix(turn).translated(axes.map(|axis| -dot(axis, [x_from, y_from, z_from]))).output(w, result)
}

/// A projection without perspective.
pub fn matrix_build_projection_ortho(
    w: &mut State,
    width: f64,
    height: f64,
    near: f64,
    far: f64,
    result: Option<Array>,
) -> Result<Array> {
    Matrix::projection(2.0 / width, 2.0 / height, near, far, false).output(w, result)
}

/// A projection with perspective, from the size of the view at the near plane.
pub fn matrix_build_projection_perspective(
    w: &mut State,
    width: f64,
    height: f64,
    near: f64,
    far: f64,
    result: Option<Array>,
) -> Result<Array> {
    Matrix::projection(2.0 * near / width, 2.0 * near / height, near, far, true).output(w, result)
}

/// A projection with perspective, from the vertical field of view in degrees.
pub fn matrix_build_projection_perspective_fov(
    w: &mut State,
    fov: f64,
    aspect: f64,
    near: f64,
    far: f64,
    result: Option<Array>,
) -> Result<Array> {
    let y_scale = 1.0 / libm::tan(fov.to_radians() / 2.0);
    Matrix::projection(y_scale / aspect, y_scale, near, far, true).output(w, result)
}

/// The matrix that applies `first`, then `second`.
pub fn matrix_multiply(
    w: &mut State,
    first: Matrix,
    second: Matrix,
    result: Option<Array>,
) -> Result<Array> {
    first.then(second).output(w, result)
}

/// The matrix that undoes this one, or `undefined` if there is none.
pub fn matrix_inverse(
    w: &mut State,
    matrix: Matrix,
    result: Option<Array>,
) -> Result<Option<Array>> {
    matrix.inverse().map(|inverse| inverse.output(w, result)).transpose()
}

/// The transformed point: 3 numbers, or 4 if `weight` or `result` is given.
pub fn matrix_transform_vertex(
    w: &mut State,
    matrix: Matrix,
    x: f64,
    y: f64,
    z: f64,
    weight: Option<Value>,
    result: Option<Array>,
) -> Result<Array> {
    // `result` may take the place of `weight`.
    let result = result.or(weight.and_then(Value::as_array));
    let weight = weight.filter(|weight| weight.as_array().is_none());
    let size = if weight.is_some() || result.is_some() { 4 } else { 3 };
    let weight = weight.map_or(Ok(1.0), |weight| f64::from_gml(weight, w));
    let point = matrix.transform([x, y, z, weight.map_err(|fault| fault.prefixed("argument 5 "))?]);
    output(w, &point[..size], result)
}

/// What `matrix_set` last stored for this stage, or the identity.
pub fn matrix_get(w: &mut State, stage: Stage, result: Option<Array>) -> Result<Array> {
    w.library.transforms.stages[stage as usize].output(w, result)
}

/// Stores the view, projection or world matrix.
pub fn matrix_set(w: &mut State, stage: Stage, matrix: Matrix) {
    w.library.transforms.stages[stage as usize] = matrix;
}

/// Pushes the product of this matrix and the top one. With no `matrix`, pushes a copy of the top.
pub fn matrix_stack_push(w: &mut State, matrix: Option<Matrix>) -> Result<()> {
    let transforms = &mut w.library.transforms;
    if transforms.stack.len() == MAX_STACK_DEPTH {
        return Err(Fault::new(format!("the stack is full: it holds {MAX_STACK_DEPTH} matrices")));
    }
    let top = *transforms.top();
    let product = matrix.map_or(top, |matrix| matrix.then(top));
    transforms.stack.push(product);
    Ok(())
}

/// Takes off the top matrix, and gives it.
pub fn matrix_stack_pop(w: &mut State) -> Result<Array> {
    let Transforms { stack, base, .. } = &mut w.library.transforms;
    stack.pop().unwrap_or_else(|| std::mem::replace(base, IDENTITY)).output(w, None)
}

/// Replaces the top matrix.
pub fn matrix_stack_set(w: &mut State, matrix: Matrix) {
    *w.library.transforms.top() = matrix;
}

/// The top matrix. An empty stack has the identity.
pub fn matrix_stack_top(w: &mut State) -> Result<Array> {
    w.library.transforms.top().output(w, None)
}

/// Empties the stack.
pub fn matrix_stack_clear(w: &mut State) {
    w.library.transforms.stack.clear();
    w.library.transforms.base = IDENTITY;
}

/// Whether every matrix that was pushed has been taken off.
pub fn matrix_stack_is_empty(w: &State) -> bool {
    w.library.transforms.stack.is_empty()
}
