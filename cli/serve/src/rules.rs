//! The rules that are served.

use std::path::{Path, PathBuf};

use kcel::{Diagnostic, Validator, ValidatorBuilder};
use kcel_input::files::Inputs;
use kcel_input::rules;
use kcel_report::failure::Failure;

use super::reload::{Contents, Source};

pub struct Rules {
    paths: Vec<PathBuf>,
    builder: ValidatorBuilder,
}

impl Rules {
    pub fn new(paths: &[PathBuf], builder: ValidatorBuilder) -> Result<Self, Failure> {
        let is_stream =
            |path: &&PathBuf| *path == "-" || path.exists() && !path.is_file() && !path.is_dir();
        match paths.iter().find(is_stream) {
            Some(path) => Err(Failure::new(format!(
                "cannot serve rules from {}: they are read again and again, so they need a file or a folder",
                path.display()
            ))),
            None => Ok(Self { paths: paths.to_vec(), builder }),
        }
    }
}

impl Source<Validator> for Rules {
    fn name(&self) -> &'static str {
        "rules"
    }

    fn read(&self) -> Result<Contents, Vec<Diagnostic>> {
        let Inputs { files, problems, .. } = Inputs::find(&self.paths);
        if !problems.is_empty() {
            return Err(problems);
        }
        files.iter().map(|file| file.read().map_err(|problem| vec![problem])).collect()
    }

    fn build(&self, contents: &Contents) -> Result<Validator, Vec<Diagnostic>> {
        let bundles = self.paths.iter().map(|path| {
            let files = contents.iter().filter(|(name, _)| is_under(name, path));
            (&**path, Inputs::in_memory(files))
        });
        let builder = rules::add_bundles(self.builder.clone(), bundles)?;
        builder.build().map_err(|error| error.diagnostics().to_vec())
    }

    fn advice<'t>(&self, built: &'t Validator) -> &'t [Diagnostic] {
        built.advice()
    }
}

/// Both as they are displayed, since a file's name need not be UTF-8.
fn is_under(name: &str, path: &Path) -> bool {
    Path::new(name).starts_with(&*path.to_string_lossy())
}
