//! Routes.

use std::{path::PathBuf, sync::Arc};

use pyo3::{
    exceptions::{PyRuntimeError, PyValueError},
    prelude::*,
    types::PyDict,
};

use super::{
    limits,
    suite::{from_json, load, to_python, unloadable},
};
use aeting::{
    limits::Limits,
    pages,
    route::{self, LinkId, LinkStructure, PageId, Query, Route},
};

/// Page objects or a Link Structure, compiled once. Threads can share it.
#[pyclass(frozen, module = "aeting")]
pub(super) struct Router {
    router: Arc<route::Router>,
    /// The flags that the suite's settings turn on.
    given: Vec<String>,
}

/// One call of a route.
#[pyclass(frozen, eq, module = "aeting")]
#[derive(Clone)]
struct Call {
    router: Arc<route::Router>,
    link: LinkId,
    showing: Option<PageId>,
}

/// Routes that between them take every link that can be taken.
#[pyclass(frozen, get_all, module = "aeting")]
struct Tour {
    legs: Vec<Vec<Call>>,
    uncovered: Vec<Call>,
}

impl Router {
    pub fn of(links: LinkStructure, given: Vec<String>) -> Self {
        Self { router: Arc::new(route::Router::new(links)), given }
    }

    /// Puts a question about the query that the keywords describe, within the limits that they set.
    fn ask<T: Send>(
        &self,
        py: Python<'_>,
        (from, to): (Option<String>, String),
        keywords: Option<&Bound<'_, PyDict>>,
        question: impl FnOnce(&route::Router, &Query) -> Result<T, route::Error> + Send,
    ) -> PyResult<T> {
        let mut limits = Limits::default();
        let mut query = Query { from, to, given: self.given.clone(), ..Query::default() };
        for (keyword, names) in keywords.into_iter().flatten() {
            let list = match keyword.extract()? {
                "given" => &mut query.given,
                "requires" => &mut query.requires,
                "avoid" => &mut query.avoid,
                "via" => &mut query.via,
                "without" => &mut query.without,
                other => {
                    limits::set(&mut limits, other, &names)?;
                    continue;
                }
            };
            match names.extract() {
                Ok(name) => list.push(name),
                Err(_) => {
                    names.try_iter()?.try_for_each(|name| name?.extract().map(|name| list.push(name)))?
                }
            }
        }
        limits::interruptibly(py, limits, |limits| {
            question(&self.router.within(limits), &query).map_err(unanswerable)
        })
    }

    fn calls(&self, route: &Route<'_>) -> Vec<Call> {
        let calls = route.links().iter().scan(route.start(), |showing, &link| {
            let call = Call { router: self.router.clone(), link, showing: *showing };
            *showing = self.router.links().link(link).hop.target().or(*showing);
            Some(call)
        });
        calls.collect()
    }
}

pub(super) fn unanswerable(error: route::Error) -> PyErr {
    match error {
        route::Error::Stopped(limit) => PyRuntimeError::new_err(limit.to_string()),
        _ => PyValueError::new_err(error.to_string()),
    }
}

#[pymethods]
impl Router {
    #[new]
    #[pyo3(signature = (pages, device=None))]
    fn new(py: Python<'_>, pages: &Bound<'_, PyAny>, device: Option<PathBuf>) -> PyResult<Self> {
        if pages.hasattr("keys")? {
            let json: String = py
                .import("json")?
                .call_method1("dumps", (py.get_type::<PyDict>().call1((pages,))?,))?
                .extract()?;
            let router = py.detach(|| LinkStructure::parse(&json).map(|links| Self::of(links, Vec::new())));
            return router.map_err(|error| PyValueError::new_err(error.to_string()));
        }
        let path: PathBuf = pages.extract()?;
        py.detach(|| {
            if !pages::is_suite(&path) {
                return Ok(Self::of(
                    LinkStructure::read(&path).map_err(|error| unloadable(error.into()))?,
                    Vec::new(),
                ));
            }
            let suite = load(&path, device)?;
            let given = suite.given_with(&[]);
            Ok(Self::of(suite.into_links(), given))
        })
    }

    /// The names of the pages.
    #[getter]
    fn pages(&self) -> Vec<&str> {
        self.router.links().pages().map(|page| self.router.links().name(page)).collect()
    }

    /// The Link Structure.
    fn links<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        from_json(py, &self.router.links().to_json(false))
    }

    /// The shortest route, from an entry point if there is no start, or None.
    #[pyo3(signature = (start, goal, **conditions))]
    fn route(
        &self,
        py: Python<'_>,
        start: Option<String>,
        goal: String,
        conditions: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Option<Vec<Call>>> {
        self.ask(py, (start, goal), conditions, |router, query| {
            Ok(router.route(query)?.map(|route| self.calls(&route)))
        })
    }

    /// Up to `count` routes, the shortest first.
    #[pyo3(signature = (start, goal, count, **conditions))]
    fn alternatives(
        &self,
        py: Python<'_>,
        start: Option<String>,
        goal: String,
        count: usize,
        conditions: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Vec<Vec<Call>>> {
        self.ask(py, (start, goal), conditions, |router, query| {
            Ok(router.alternatives(query, count)?.iter().map(|route| self.calls(route)).collect())
        })
    }

    /// A walk that takes every link.
    #[pyo3(signature = (start=None, **bounds))]
    fn tour(
        &self,
        py: Python<'_>,
        start: Option<String>,
        bounds: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Tour> {
        self.ask(py, (start, String::new()), bounds, |router, query| {
            let tour = router.tour(query)?;
            let uncovered =
                tour.uncovered.iter().map(|&link| Call { router: self.router.clone(), link, showing: None });
            Ok(Tour {
                legs: tour.legs.iter().map(|leg| self.calls(leg)).collect(),
                uncovered: uncovered.collect(),
            })
        })
    }

    /// Why there is no route.
    #[pyo3(signature = (start, goal, **conditions))]
    fn gap<'py>(
        &self,
        py: Python<'py>,
        start: Option<String>,
        goal: String,
        conditions: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &self.ask(py, (start, goal), conditions, route::Router::gap)?)
    }

    /// The CSPm whose counterexample is the route.
    #[pyo3(signature = (start, goal, **conditions))]
    fn model(
        &self,
        py: Python<'_>,
        start: Option<String>,
        goal: String,
        conditions: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<String> {
        self.ask(py, (start, goal), conditions, route::Router::cspm)
    }
}

impl Call {
    fn call(&self) -> route::Call<'_> {
        route::Call::new(self.router.links(), self.router.links().link(self.link), self.showing)
    }
}

impl PartialEq for Call {
    fn eq(&self, other: &Self) -> bool {
        self.call() == other.call()
    }
}

#[pymethods]
impl Call {
    /// The page object whose method it is.
    #[getter]
    fn page(&self) -> Option<&str> {
        self.call().page
    }

    /// The method.
    #[getter]
    fn method(&self) -> &str {
        self.call().method
    }

    /// The page that shows afterwards.
    #[getter]
    fn target(&self) -> Option<&str> {
        self.call().target
    }

    /// The call as `aeting route --format json` gives it.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &self.call())
    }

    fn __repr__(&self) -> String {
        self.call().to_string()
    }
}

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Router>()?;
    module.add_class::<Call>()?;
    module.add_class::<Tour>()
}
