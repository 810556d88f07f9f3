//! The name that someone probably meant.

use itertools::Itertools;

/// Measuring a distance takes quadratic time, so a longer name gets no suggestion.
const LONGEST: usize = 200;

/// Up to three of `names` that look like `wanted`, the closest first.
pub fn nearest<'a>(wanted: &str, names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let wanted = wanted.to_lowercase();
    let length = wanted.chars().count();
    let allowed = length.div_ceil(3);
    let mut close: Vec<_> = names
        .into_iter()
        .filter(|name| length <= LONGEST && name.chars().count().abs_diff(length) <= allowed)
        .map(|name| (strsim::damerau_levenshtein(&wanted, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= allowed)
        .collect();
    close.sort_unstable();
    close.dedup();
    close.into_iter().take(3).map(|(_, name)| name).collect()
}

/// The tail of a message about an unknown name.
pub fn suggestion(nearest: &[impl AsRef<str>]) -> String {
    match nearest {
        [] => String::new(),
        _ => format!(
            "; did you mean {}?",
            nearest.iter().map(|name| format!("`{}`", name.as_ref())).join(" or ")
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_closest_names_come_first() {
        assert_eq!(nearest("Bufer", ["Buffers", "Queue", "buffer", "B"]), ["buffer", "Buffers"]);
    }

    #[test]
    fn a_huge_name_is_not_measured() {
        let huge = "a".repeat(1 << 20);
        assert!(nearest(&huge, [&huge[1..]]).is_empty() && nearest("aa", [&*huge]).is_empty());
    }
}
