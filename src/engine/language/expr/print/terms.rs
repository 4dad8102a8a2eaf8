//! Prints a weighted sum, such as `a - 2 * b`. Numbers, tallies of sets and header sums all print through it.

use std::fmt::{self, Display, Formatter};

pub(crate) fn write_terms(
    f: &mut Formatter<'_>,
    terms: impl Iterator<Item = (i64, impl Display)>,
) -> fmt::Result {
    for (index, (weight, term)) in terms.enumerate() {
        f.write_str(match (index, weight < 0) {
            (0, false) => "",
            (0, true) => "-",
            (_, false) => " + ",
            (_, true) => " - ",
        })?;
        if weight.abs() != 1 {
            write!(f, "{} * ", weight.abs())?;
        }
        write!(f, "{term}")?;
    }
    Ok(())
}
