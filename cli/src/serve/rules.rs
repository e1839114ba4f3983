//! The rules that are served.

use std::path::PathBuf;

use kcel::{Diagnostic, Document, Validator};

use super::reload::{Contents, Source};
use crate::failure::{Failure, error};
use crate::input::Inputs;
use crate::options::Cluster;

pub struct Rules {
    paths: Vec<PathBuf>,
    cluster: Cluster,
}

impl Rules {
    pub fn new(paths: &[PathBuf], cluster: Cluster) -> Result<Self, Failure> {
        let is_stream =
            |path: &&PathBuf| *path == "-" || path.exists() && !path.is_file() && !path.is_dir();
        match paths.iter().find(is_stream) {
            Some(path) => Err(Failure::new(format!(
                "cannot serve rules from {}: they are read again and again, so they need a file or a folder",
                path.display()
            ))),
            None => Ok(Self { paths: paths.to_vec(), cluster }),
        }
    }
}

impl Source<Validator> for Rules {
    fn name(&self) -> &'static str {
        "rules"
    }

    fn read(&self) -> Result<Contents, Vec<Diagnostic>> {
        let Inputs { files, problems } = Inputs::find(&self.paths);
        if !problems.is_empty() {
            return Err(problems);
        }
        files.iter().map(|file| file.read().map_err(|problem| vec![problem])).collect()
    }

    fn build(&self, contents: &Contents) -> Result<Validator, Vec<Diagnostic>> {
        // An emptied folder must not turn into a webhook that allows everything.
        if contents.iter().all(|(name, bytes)| Document::read(name, bytes).next().is_none()) {
            let paths: Vec<_> = self.paths.iter().map(|path| path.display().to_string()).collect();
            return Err(vec![error(format!("no rules found in {}", paths.join(", ")))]);
        }
        let builder = self.cluster.builder();
        let builder =
            contents.iter().fold(builder, |builder, (name, bytes)| builder.file(name, bytes));
        builder.build().map_err(|error| error.diagnostics().to_vec())
    }

    fn advice<'t>(&self, built: &'t Validator) -> &'t [Diagnostic] {
        built.advice()
    }
}
