//! Exploring the new build of two on a device.

use std::{env, path::Path};

use super::{Comparison, Error, Options};
use crate::device::{
    self,
    explore::{App, Exploration, Explorer},
    probe,
};

impl Comparison {
    /// Installs a probed copy of the new build, explores it from its static model, and writes page objects into the
    /// folder `pages`. [`generate`](Self::generate) uses them, and what was seen to run.
    pub fn explore(
        &self,
        explorer: &Explorer,
        pages: &Path,
        options: &Options,
    ) -> Result<Exploration, Error> {
        let work =
            tempfile::tempdir().map_err(|cause| device::Error::File { path: env::temp_dir(), cause })?;
        let (probed, stop) = (work.path().join("probed.apk"), Some(explorer.stop));
        let probing = probe::Options { allow_destructive: explorer.allow_destructive, stop, keystore: None };
        let target = probe::instrument_with(&self.new, &self.changes, &probed, probing)?;
        let model = self.model(options);
        let plan = model.scenarios(&self.changes, options.routes);
        let app = App {
            apk: Some(&probed),
            build: Some(self.new.path()),
            model: Some(&model),
            scenarios: &plan.scenarios,
            ..App::new(&target)
        };
        Ok(explorer.explore(&app, pages)?)
    }
}
