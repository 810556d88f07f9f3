//! The keywords that stand for the command's options.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict};

use aeting::check::Options;

pub(super) type Keywords<'a, 'py> = Option<&'a Bound<'py, PyDict>>;

/// `base`, with what the keywords change. Values are read as the command's are.
pub(super) fn settings(mut base: Options, keywords: Keywords<'_, '_>) -> PyResult<Options> {
    for (keyword, value) in keywords.into_iter().flatten() {
        let (keyword, text) = (keyword.to_string(), value.to_string());
        let wrong =
            |error: &dyn std::fmt::Display| PyValueError::new_err(format!("{keyword}={text}: {error}"));
        match keyword.as_str() {
            "threads" => base.threads = value.extract::<usize>()?.min(1024),
            "counterexamples" => base.counterexamples = value.extract::<std::num::NonZero<usize>>()?.get(),
            "reduce" => base.reduce = text.parse().map_err(|error| wrong(&error))?,
            other => crate::limits::set(&mut base.limits, other, &value)?,
        }
    }
    Ok(base)
}

/// Constants with their values as CSPm: a number, a truth value, or the text of an expression.
pub(super) fn overrides(define: Keywords<'_, '_>) -> PyResult<Vec<(String, String)>> {
    let written = |value: Bound<'_, PyAny>| match value.is_instance_of::<PyBool>() {
        true => value.to_string().to_lowercase(),
        false => value.to_string(),
    };
    define.into_iter().flatten().map(|(name, value)| Ok((name.extract()?, written(value)))).collect()
}
