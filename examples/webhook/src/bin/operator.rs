//! An operator's whole webhook, with defaults, checks on the user and a look-up:
//! `operator CERTIFICATE KEY ADDRESS:PORT`.
//!
//! The storage classes are the files in the folder `$STORAGE_CLASSES`, as a mounted ConfigMap gives
//! them. An operator with a client would read a reflector's store in the same way.

use std::collections::HashSet;
use std::path::Path;
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;
use std::{env, fs, io, thread};

use anyhow::Context;
use kcel::{Function, Validator};
use kcel_webhook_examples::database::Database;

const RULES: &str = include_str!("../../rules/operator.yaml");

fn names_in(folder: &Path) -> io::Result<HashSet<String>> {
    fs::read_dir(folder)?.map(|file| Ok(file?.file_name().to_string_lossy().into_owned())).collect()
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let folder = env::var_os("STORAGE_CLASSES").context("STORAGE_CLASSES must name a folder")?;
    let classes = Arc::new(RwLock::new(names_in(folder.as_ref())?));

    // A rule cannot wait, so it is answered from memory, which this thread keeps fresh.
    let cache = Arc::clone(&classes);
    thread::spawn(move || {
        loop {
            thread::sleep(Duration::from_millis(500));
            match names_in(folder.as_ref()) {
                Ok(names) => *cache.write().unwrap_or_else(PoisonError::into_inner) = names,
                Err(error) => eprintln!("cannot list the storage classes: {error}"),
            }
        }
    });
    let is_storage_class = Function::global("isStorageClass", move |name: String| {
        classes.read().unwrap_or_else(PoisonError::into_inner).contains(&name)
    });

    let builder = Validator::builder().custom_resource::<Database>().function(is_storage_class);
    kcel_webhook_examples::serve(builder.file("operator.yaml", RULES).build()?).await
}
