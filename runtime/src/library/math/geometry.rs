//! Points, vectors and shapes. Angles are in degrees, anticlockwise, and y grows downwards.

#![allow(clippy::too_many_arguments)]

use super::maths::{clamp, darctan2};
use crate::value::numbers::{self, remainder};

functions! {
    point_distance, point_distance_3d, point_direction, angle_difference, lengthdir_x, lengthdir_y,
    dot_product, dot_product_3d,
    dot_product_normalised = ["dot_product_normalised", "dot_product_normalized"],
    dot_product_3d_normalised = ["dot_product_3d_normalised", "dot_product_3d_normalized"],
    point_in_rectangle, point_in_circle, point_in_triangle,
    rectangle_in_rectangle, rectangle_in_circle, rectangle_in_triangle,
}

type Point = (f64, f64);

/// The distance between two points.
#[inline]
pub fn point_distance(x1: f64, y1: f64, x2: f64, y2: f64) -> f64 {
    let (dx, dy) = (x2 - x1, y2 - y1);
    (dx * dx + dy * dy).sqrt()
}

/// The distance between two points in space.
#[inline]
pub fn point_distance_3d(x1: f64, y1: f64, z1: f64, x2: f64, y2: f64, z2: f64) -> f64 {
    let (dx, dy, dz) = (x2 - x1, y2 - y1, z2 - z1);
    (dx * dx + dy * dy + dz * dz).sqrt()
}

/// The direction from the first point to the second, from 0 up to 360.
#[inline]
pub fn point_direction(x1: f64, y1: f64, x2: f64, y2: f64) -> f64 {
    let signed = darctan2(y1 - y2, x2 - x1);
    let turned = if signed < 0.0 { signed + 360.0 } else { signed };
    if turned == 360.0 { 0.0 } else { turned }
}

/// The shortest turn that leads from `source` to `target`, from -180 up to 180.
#[inline]
pub fn angle_difference(target: f64, source: f64) -> f64 {
    remainder(remainder(target - source, 360.0) + 540.0, 360.0) - 180.0
}

/// The x component of a vector.
#[inline]
pub fn lengthdir_x(length: f64, direction: f64) -> f64 {
    numbers::project_x(length, direction)
}

/// The y component of a vector.
#[inline]
pub fn lengthdir_y(length: f64, direction: f64) -> f64 {
    numbers::project_y(length, direction)
}

/// The dot product of two vectors.
#[inline]
pub fn dot_product(x1: f64, y1: f64, x2: f64, y2: f64) -> f64 {
    x1 * x2 + y1 * y2
}

/// The dot product of two vectors in space.
#[inline]
pub fn dot_product_3d(x1: f64, y1: f64, z1: f64, x2: f64, y2: f64, z2: f64) -> f64 {
    x1 * x2 + y1 * y2 + z1 * z2
}

/// The cosine of the angle between two vectors.
pub fn dot_product_normalised(x1: f64, y1: f64, x2: f64, y2: f64) -> f64 {
    dot_product_3d_normalised(x1, y1, 0.0, x2, y2, 0.0)
}

/// The cosine of the angle between two vectors in space.
pub fn dot_product_3d_normalised(x1: f64, y1: f64, z1: f64, x2: f64, y2: f64, z2: f64) -> f64 {
    let length = |x, y, z| point_distance_3d(0.0, 0.0, 0.0, x, y, z);
    dot_product_3d(x1, y1, z1, x2, y2, z2) / (length(x1, y1, z1) * length(x2, y2, z2))
}

/// Whether the point is inside the rectangle or on its edge.
#[inline]
pub fn point_in_rectangle(x: f64, y: f64, left: f64, top: f64, right: f64, bottom: f64) -> bool {
    x >= left && x <= right && y >= top && y <= bottom
}

/// Whether the point is inside the circle or on its edge.
#[inline]
pub fn point_in_circle(x: f64, y: f64, centre_x: f64, centre_y: f64, radius: f64) -> bool {
    let (dx, dy) = (x - centre_x, y - centre_y);
    dx * dx + dy * dy <= radius * radius
}

/// Positive on one side of the line through `from` and `to`, and negative on the other.
fn side(from: Point, to: Point, point: Point) -> f64 {
    (to.0 - from.0) * (point.1 - from.1) - (to.1 - from.1) * (point.0 - from.0)
}

/// Whether the point is inside the triangle or on its edge.
pub fn point_in_triangle(
    x: f64,
    y: f64,
    x1: f64,
    y1: f64,
    x2: f64,
    y2: f64,
    x3: f64,
    y3: f64,
) -> bool {
    Rectangle::new(x, y, x, y).touches_triangle([(x1, y1), (x2, y2), (x3, y3)])
}

#[derive(Clone, Copy)]
struct Rectangle {
    left: f64,
    top: f64,
    right: f64,
    bottom: f64,
}

impl Rectangle {
    fn new(x1: f64, y1: f64, x2: f64, y2: f64) -> Rectangle {
        Rectangle { left: x1.min(x2), top: y1.min(y2), right: x1.max(x2), bottom: y1.max(y2) }
    }

    fn corners(self) -> [Point; 4] {
        let Rectangle { left, top, right, bottom } = self;
        [(left, top), (right, top), (right, bottom), (left, bottom)]
    }

    fn touches(self, other: Rectangle) -> bool {
        (self.left <= other.right && other.left <= self.right)
            && (self.top <= other.bottom && other.top <= self.bottom)
    }

    /// Two convex shapes touch unless a line along an edge of one lies between them.
    fn touches_triangle(self, [a, b, c]: [Point; 3]) -> bool {
        let (low, high) = (|p: f64, q, r| p.min(q).min(r), |p: f64, q, r| p.max(q).max(r));
        let (left, top) = (low(a.0, b.0, c.0), low(a.1, b.1, c.1));
        let bounds =
            Rectangle { left, top, right: high(a.0, b.0, c.0), bottom: high(a.1, b.1, c.1) };
        let inwards = side(a, b, c).signum();
        let reaches = |(from, to)| {
            self.corners().into_iter().any(|corner| side(from, to, corner) * inwards >= 0.0)
        };
        self.touches(bounds) && [(a, b), (b, c), (c, a)].into_iter().all(reaches)
    }

    /// GameMaker's code for how this meets a convex shape.
    fn overlap(self, touches: bool, contains: impl Fn(Point) -> bool) -> usize {
        if self.corners().into_iter().all(contains) { 1 } else { usize::from(touches) * 2 }
    }
}

/// 1 if the first rectangle is wholly inside the second, 2 if they overlap otherwise, else 0.
pub fn rectangle_in_rectangle(
    x1: f64,
    y1: f64,
    x2: f64,
    y2: f64,
    x3: f64,
    y3: f64,
    x4: f64,
    y4: f64,
) -> usize {
    let (inner, outer) = (Rectangle::new(x1, y1, x2, y2), Rectangle::new(x3, y3, x4, y4));
    inner.overlap(inner.touches(outer), |(x, y)| Rectangle::new(x, y, x, y).touches(outer))
}

/// As `rectangle_in_rectangle`, for a rectangle and a circle.
pub fn rectangle_in_circle(
    x1: f64,
    y1: f64,
    x2: f64,
    y2: f64,
    centre_x: f64,
    centre_y: f64,
    radius: f64,
) -> usize {
    let inner = Rectangle::new(x1, y1, x2, y2);
    let contains = |(x, y)| point_in_circle(x, y, centre_x, centre_y, radius);
    let nearest =
        (clamp(centre_x, inner.left, inner.right), clamp(centre_y, inner.top, inner.bottom));
    inner.overlap(contains(nearest), contains)
}

/// As `rectangle_in_rectangle`, for a rectangle and a triangle.
pub fn rectangle_in_triangle(
    left: f64,
    top: f64,
    right: f64,
    bottom: f64,
    x1: f64,
    y1: f64,
    x2: f64,
    y2: f64,
    x3: f64,
    y3: f64,
) -> usize {
    let inner = Rectangle::new(left, top, right, bottom);
    let touches = inner.touches_triangle([(x1, y1), (x2, y2), (x3, y3)]);
    inner.overlap(touches, |(x, y)| point_in_triangle(x, y, x1, y1, x2, y2, x3, y3))
}
