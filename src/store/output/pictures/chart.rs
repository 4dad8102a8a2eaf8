//! This module draws a line chart in SVG, with years on the horizontal axis.
//!
//! A report uses it for a player's ratings and for the popularity of an opening. Both axes are scaled to the data and
//! have their ticks at round numbers. The picture of the Power of Position uses the same [`Axis`].

use super::svg::{Anchor, Point, Rgb, Svg};

const SIZE: Point = (720.0, 240.0);
const LEFT: f64 = 48.0;
const TOP: f64 = 26.0;
const RIGHT: f64 = SIZE.0 - 20.0;
const BOTTOM: f64 = SIZE.1 - 24.0;
const COLORS: [Rgb; 7] = [
    Rgb(0x1f, 0x63, 0xa8),
    Rgb(0xc0, 0x50, 0x4d),
    Rgb(0x3f, 0x8f, 0x5a),
    Rgb(0xd0, 0x8a, 0x1d),
    Rgb(0x80, 0x55, 0xa5),
    Rgb(0x2a, 0x9d, 0xa8),
    Rgb(0x77, 0x77, 0x77),
];

pub struct Curve {
    pub name: String,
    /// The points of the curve as (year, value), in ascending order of year.
    pub points: Vec<Point>,
}

/// An axis that starts at the round number `first` and has `steps` intervals of the size `step`.
pub struct Axis {
    first: f64,
    pub step: f64,
    steps: u32,
}

impl Axis {
    /// Returns an axis that covers the values. Its step is `min_step` times 1, 2 or 5 times a power of ten.
    pub fn around(values: impl Iterator<Item = f64> + Clone, min_step: f64, max_steps: f64) -> Axis {
        let (low, high) = (values.clone().fold(f64::MAX, f64::min), values.fold(f64::MIN, f64::max));
        let round =
            (0..12).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * min_step * 10f64.powi(power)));
        let step = round.into_iter().find(|step| high - low <= max_steps * step).unwrap_or(f64::MAX);
        let first = (low / step).floor() * step;
        Axis { first, step, steps: (((high - first) / step).ceil() as u32).max(1) }
    }

    pub fn ticks(&self) -> impl Iterator<Item = f64> {
        (0..=self.steps).map(|tick| ((self.first + f64::from(tick) * self.step) * 10.0).round() / 10.0)
    }

    /// Maps a value to a coordinate, where the axis runs from the coordinate `from` to `to`.
    pub fn coordinate(&self, value: f64, from: f64, to: f64) -> f64 {
        from + (to - from) * (value - self.first) / (self.step * f64::from(self.steps))
    }
}

/// Draws the curves. At least one of them must have a point.
pub fn svg(curves: &[Curve]) -> String {
    let points = || curves.iter().flat_map(|curve| &curve.points);
    let years = Axis::around(points().map(|point| point.0), 1.0, 12.0);
    let values = Axis::around(points().map(|point| point.1), 0.1, 5.0);
    let to_pixels =
        |&(year, value): &Point| (years.coordinate(year, LEFT, RIGHT), values.coordinate(value, BOTTOM, TOP));
    let mut svg = Svg::new(SIZE.0, SIZE.1);
    for value in values.ticks() {
        let y = values.coordinate(value, BOTTOM, TOP);
        svg.line([(LEFT, y), (RIGHT, y)], Rgb(0xe0, 0xe0, 0xe0), 1.0);
        svg.label((LEFT - 6.0, y + 4.0), Anchor::End, 12.0, value);
    }
    for year in years.ticks() {
        svg.label((years.coordinate(year, LEFT, RIGHT), BOTTOM + 18.0), Anchor::Middle, 12.0, year);
    }
    for ((index, curve), color) in (0..).zip(curves).zip(COLORS.into_iter().cycle()) {
        svg.line(curve.points.iter().map(to_pixels), color, 1.6);
        for (x, y) in curve.points.iter().map(to_pixels) {
            svg.rectangle((x - 1.5, y - 1.5), (3.0, 3.0), color);
        }
        svg.text((LEFT + 95.0 * f64::from(index), 14.0), Anchor::Start, 13.0, color, &curve.name);
    }
    svg.finish()
}
