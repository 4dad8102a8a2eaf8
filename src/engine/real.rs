//! This module defines [`Real`], a floating-point number that is kept as an integer in the same order.
//!
//! The kernels compare, negate and maximise integers. With this form they do the same for numbers with fractions, exactly,
//! and need instructions of their own only to add and multiply them.

use std::fmt;

use bytemuck::{Pod, Zeroable};

/// A 64-bit float, or [`Real::UNKNOWN`]. Its integer is the float's bits without the sign bit, negated if the float is
/// negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable, serde::Serialize, serde::Deserialize)]
#[repr(transparent)]
pub struct Real(pub i64);

impl Real {
    /// This stands for NULL and for NaN.
    pub const UNKNOWN: Real = Real(i64::MIN);
    /// A float holds every whole number up to this size exactly.
    pub const GREATEST_WHOLE: u64 = 1 << f64::MANTISSA_DIGITS;

    #[inline(always)]
    pub fn from_float(value: f64) -> Real {
        let size = value.abs().to_bits() as i64;
        if value.is_nan() {
            Real::UNKNOWN
        } else if value < 0.0 {
            Real(-size)
        } else {
            Real(size)
        }
    }

    /// Returns the float, which is NaN if the number is unknown.
    #[inline(always)]
    pub fn float(self) -> f64 {
        let size = f64::from_bits(self.0.unsigned_abs());
        if self == Real::UNKNOWN {
            f64::NAN
        } else if self.0 < 0 {
            -size
        } else {
            size
        }
    }

    #[inline(always)]
    pub fn known(self) -> Option<f64> {
        (self != Real::UNKNOWN).then(|| self.float())
    }

    /// Returns the number as an integer, if it is whole and at most [`Real::GREATEST_WHOLE`] in size.
    #[inline]
    pub fn whole(self) -> Option<i64> {
        let whole = self.known()? as i64;
        (whole as f64 == self.float() && whole.unsigned_abs() <= Real::GREATEST_WHOLE).then_some(whole)
    }
}

/// The text always has a point or an exponent, so a query reads it back as the same number.
impl fmt::Display for Real {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.float())
    }
}

/// An operation on two [`Real`] numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Sum,
    Product,
}

impl Arithmetic {
    #[inline(always)]
    pub fn apply(self, a: Real, b: Real) -> Real {
        Real::from_float(match self {
            Arithmetic::Sum => a.float() + b.float(),
            Arithmetic::Product => a.float() * b.float(),
        })
    }

    pub fn sign(self) -> char {
        match self {
            Arithmetic::Sum => '+',
            Arithmetic::Product => '*',
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_integers_keep_the_order_and_the_sign_of_the_floats() {
        let floats = [f64::NEG_INFINITY, -1e300, -0.9, -5e-324, 0.0, 1e-12, 0.9, 3.0, f64::INFINITY];
        assert!(floats.map(|float| Real::from_float(float).0).is_sorted_by(|a, b| a < b));
        for float in floats {
            assert_eq!(Real::from_float(float).known(), Some(float));
            assert_eq!(Real::from_float(-float).0, -Real::from_float(float).0);
        }
        assert_eq!(Real::from_float(f64::NAN).known(), None);
        assert_eq!([-3.0, 0.5, 1e19].map(|float| Real::from_float(float).whole()), [Some(-3), None, None]);
    }
}
