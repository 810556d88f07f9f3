//! CSPm values and events as Python values. `Dotted` and `Opaque` are defined in `aeting.csp`.

use std::collections::HashMap;

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyFrozenSet, PyTuple, PyType};

use aeting::check::Event;
use aeting::value::{Dotted, Value};

type Object<'py> = Bound<'py, PyAny>;

/// Whether lists and dicts may be used. Members of sets, keys of maps and fields must be hashable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Mutable,
    Hashable,
}

pub(super) fn convert<'py>(py: Python<'py>, value: &Value, form: Form) -> PyResult<Object<'py>> {
    static OPAQUE: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    match value {
        Value::Int(int) => int.into_bound_py_any(py),
        Value::Bool(truth) => truth.into_bound_py_any(py),
        Value::Char(char) => char.into_bound_py_any(py),
        Value::Sequence(items) if let Some(text) = string(items) => text.into_bound_py_any(py),
        Value::Sequence(items) if form == Form::Mutable => all(py, items, form)?.into_bound_py_any(py),
        Value::Sequence(items) | Value::Tuple(items) => {
            Ok(PyTuple::new(py, all(py, items, form)?)?.into_any())
        }
        Value::Set(members) => Ok(PyFrozenSet::new(py, all(py, members, Form::Hashable)?)?.into_any()),
        Value::Map(entries) => {
            let dict = PyDict::new(py);
            for (key, value) in entries {
                dict.set_item(convert(py, key, Form::Hashable)?, convert(py, value, form)?)?;
            }
            match form {
                Form::Mutable => Ok(dict.into_any()),
                Form::Hashable => Ok(PyFrozenSet::new(py, dict.items())?.into_any()),
            }
        }
        Value::Dotted(value) => dotted(py, value),
        Value::Opaque(text) => OPAQUE.import(py, "aeting.csp", "Opaque")?.call1((text,)),
        _ => Err(PyTypeError::new_err("this value has no form in Python")),
    }
}

fn all<'py>(py: Python<'py>, values: &[Value], form: Form) -> PyResult<Vec<Object<'py>>> {
    values.iter().map(|value| convert(py, value, form)).collect()
}

/// The text of a sequence of one or more characters.
fn string(items: &[Value]) -> Option<String> {
    items.first()?;
    items.iter().map(|item| if let Value::Char(char) = item { Some(*char) } else { None }).collect()
}

fn dotted<'py>(py: Python<'py>, value: &Dotted) -> PyResult<Object<'py>> {
    static DOTTED: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    let fields = PyTuple::new(py, all(py, &value.fields, Form::Hashable)?)?;
    DOTTED.import(py, "aeting.csp", "Dotted")?.call1((&value.text, &value.head, fields))
}

/// Converts the events of one result, making one object for each distinct event.
pub(super) struct Events<'py> {
    py: Python<'py>,
    made: HashMap<usize, Py<PyAny>>,
}

impl<'py> Events<'py> {
    pub(super) fn new(py: Python<'py>) -> Self {
        Self { py, made: HashMap::new() }
    }

    pub(super) fn one(&mut self, event: &Event) -> PyResult<Py<PyAny>> {
        if let Some(made) = self.made.get(&event.number()) {
            return Ok(made.clone_ref(self.py));
        }
        let made = dotted(self.py, event.value())?.unbind();
        self.made.insert(event.number(), made.clone_ref(self.py));
        Ok(made)
    }

    pub(super) fn all<'a>(
        &mut self,
        events: impl IntoIterator<Item = &'a Event>,
    ) -> PyResult<Vec<Py<PyAny>>> {
        events.into_iter().map(|event| self.one(event)).collect()
    }
}
