//! What an expression may stand for.

use std::path::Path;

use ruff_python_ast::StmtFunctionDef;

use super::Scope;
use crate::pages::{Locator, project::ClassId};

#[derive(Clone, Debug)]
pub enum Value<'a> {
    Unknown,
    None,
    Bool(bool),
    /// A number, as it was written.
    Number(String),
    Text(String),
    List(Vec<Value<'a>>),
    Dict(Vec<(String, Value<'a>)>),
    Module(&'a Path),
    Class(ClassId),
    /// An instance of a class, with what its constructor was told to find.
    Object(ClassId, Option<Box<Locator>>),
    /// Whatever the driver or a library makes of a locator.
    Element(Box<Locator>),
    /// A function, with the scope of its body.
    Function(&'a StmtFunctionDef, Scope<'a>),
    /// Something from outside the project, by its last name.
    Foreign(&'a str),
    AnyOf(Vec<Value<'a>>),
}

impl<'a> Value<'a> {
    pub fn any_of(values: impl IntoIterator<Item = Self>) -> Self {
        let mut known = Vec::new();
        for value in values {
            match value {
                Self::AnyOf(values) => known.extend(values),
                Self::Unknown | Self::None => {}
                value => known.push(value),
            }
        }
        if known.len() > 1 { Self::AnyOf(known) } else { known.pop().unwrap_or(Self::Unknown) }
    }

    pub(super) fn each(self, mut map: impl FnMut(Self) -> Self) -> Self {
        match self {
            Self::AnyOf(values) => Self::any_of(values.into_iter().map(map)),
            value => map(value),
        }
    }

    /// This value, or the other if this one is unknown.
    pub fn or_else(self, other: impl FnOnce() -> Self) -> Self {
        if let Self::Unknown = self { other() } else { self }
    }

    /// Its approximate size, as a number of nested values.
    pub fn weight(&self) -> usize {
        match self {
            Self::Text(text) => 1 + text.len() / 64,
            Self::List(items) | Self::AnyOf(items) => 1 + items.iter().map(Self::weight).sum::<usize>(),
            Self::Dict(items) => 1 + items.iter().map(|(_, item)| item.weight()).sum::<usize>(),
            _ => 1,
        }
    }

    /// The instances of classes among what it may be.
    pub fn objects(self) -> Self {
        self.each(|it| if let Self::Object(..) = it { it } else { Self::Unknown })
    }

    /// Whether it is a constant or a collection.
    pub fn is_data(&self) -> bool {
        matches!(self, Self::Bool(_) | Self::Number(_) | Self::Text(_) | Self::List(_) | Self::Dict(_))
    }

    /// The classes that it may be an instance of.
    pub fn classes(&self) -> Vec<ClassId> {
        match self {
            Self::Object(class, _) => vec![*class],
            Self::AnyOf(values) => values.iter().flat_map(Self::classes).collect(),
            _ => Vec::new(),
        }
    }

    /// A string, or the strings of a list.
    pub fn texts(&self) -> Option<Vec<String>> {
        match self {
            Self::None => Some(Vec::new()),
            Self::Text(text) | Self::Number(text) => Some(vec![text.clone()]),
            Self::Bool(value) => Some(vec![value.to_string()]),
            Self::List(items) => Some(items.iter().map(Self::texts).collect::<Option<Vec<_>>>()?.concat()),
            _ => None,
        }
    }

    pub fn to_json(&self) -> Option<serde_json::Value> {
        match self {
            Self::None => Some(serde_json::Value::Null),
            Self::Bool(value) => Some((*value).into()),
            Self::Number(text) => serde_json::from_str(text).ok(),
            Self::Text(text) => Some(text.as_str().into()),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Dict(items) => {
                items.iter().map(|(key, item)| Some((key.clone(), item.to_json()?))).collect()
            }
            _ => None,
        }
    }
}
