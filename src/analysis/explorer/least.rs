//! The few least of many values.

/// In rising order.
pub struct Least<T>(Vec<T>);

impl<T> Default for Least<T> {
    fn default() -> Least<T> {
        Least(Vec::new())
    }
}

impl<T: Ord> Least<T> {
    /// Keeps at most `room` values. Nearly all are turned away by one comparison.
    #[inline]
    pub fn offer(&mut self, value: T, room: usize) {
        if self.0.len() >= room && self.0.last().is_none_or(|last| *last <= value) {
            return;
        }
        self.0.insert(self.0.partition_point(|kept| *kept < value), value);
        self.0.truncate(room);
    }

    pub fn merge(&mut self, other: Least<T>, room: usize) {
        other.0.into_iter().for_each(|value| self.offer(value, room));
    }

    pub fn values(&self) -> &[T] {
        &self.0
    }
}
