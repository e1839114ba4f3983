//! The stored objects that `--old` names.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use kcel::{Diagnostic, Document, Header, Severity, Validator};
use kcel_report::failure::Failure;

use crate::rules;

/// A kind and a name.
type Name = [String; 2];

/// A group and a namespace.
type Home = [String; 2];

pub struct OldObjects<'a> {
    by_name: HashMap<Name, Namesakes>,
    /// By namespace and name: the keys of the one that a Scale of that name scales.
    scalable: HashMap<[String; 2], (Name, Home)>,
    default_namespace: &'a str,
    notices: Vec<Diagnostic>,
}

#[derive(Default)]
struct Namesakes {
    by_home: HashMap<Home, Old>,
    /// Of the new objects of this name that had no old one, the first in sorted order.
    unpaired: Mutex<Option<Home>>,
}

struct Old {
    position: usize,
    document: Document,
    is_paired: AtomicBool,
}

impl<'a> OldObjects<'a> {
    pub fn read(paths: &[PathBuf], default_namespace: &'a str) -> Result<Self, Failure> {
        let documents = rules::read_all(paths)?;
        // A line of JSON Lines comes as it stands, broken or not.
        let broken = documents.iter().filter(|document| document.members().is_none());
        let problems: Vec<_> = broken
            .map(|document| {
                let message = "invalid JSON: a line of --old must be one whole object";
                Diagnostic::new(Severity::Error, message).at(document.locate(""))
            })
            .collect();
        if !problems.is_empty() {
            return Err(problems.into());
        }
        let mut all = Self {
            by_name: HashMap::new(),
            scalable: HashMap::new(),
            default_namespace,
            notices: Vec::new(),
        };
        for (position, document) in documents.into_iter().enumerate() {
            all.notices.extend(document.notices());
            let (name, home) = all.keys(&document.header());
            let old = Old { position, document, is_paired: AtomicBool::new(false) };
            all.by_name.entry(name).or_default().by_home.insert(home, old);
        }
        Ok(all)
    }

    /// Finds those that a Scale can be for. Of two with one name, the first counts.
    pub fn note_scalable(&mut self, validator: &Validator) {
        let mut all: Vec<_> =
            self.by_name.values().flat_map(|namesakes| namesakes.by_home.values()).collect();
        all.sort_by_key(|old| old.position);
        for header in all.into_iter().map(|old| old.document.header()) {
            if validator.has_subresource(header.api_version(), header.kind(), "scale") {
                let (name, home) = self.keys(&header);
                self.scalable.entry([home[1].clone(), name[1].clone()]).or_insert((name, home));
            }
        }
    }

    /// The JSON of the one with the same group, kind, namespace and name; for a Scale, of what it scales.
    pub fn pair(&self, new: &Header<'_>) -> Option<&str> {
        if self.by_name.is_empty() || new.name().is_empty() {
            return None;
        }
        let (mut name, mut home) = self.keys(new);
        if (new.group(), new.kind()) == ("autoscaling", "Scale")
            && let Some(scaled) = self.scalable.get(&[home[1].clone(), name[1].clone()])
        {
            (name, home) = scaled.clone();
        }
        let namesakes = self.by_name.get(&name)?;
        let Some(old) = namesakes.by_home.get(&home) else {
            let mut first = namesakes.unpaired.lock().unwrap_or_else(PoisonError::into_inner);
            *first = first.take().into_iter().chain([home]).min();
            return None;
        };
        old.is_paired.store(true, Ordering::Relaxed);
        Some(old.document.json())
    }

    /// What kubectl would have lost in reading them.
    pub fn notices(&self) -> &[Diagnostic] {
        &self.notices
    }

    pub fn is_any_paired(&self) -> bool {
        let mut all = self.by_name.values().flat_map(|namesakes| namesakes.by_home.values());
        all.any(|old| old.is_paired.load(Ordering::Relaxed))
    }

    /// Advice on each that was left over, while a new object of its kind and name was too.
    pub fn near_misses(&self) -> Vec<Diagnostic> {
        let mut misses = Vec::new();
        for (name, namesakes) in &self.by_name {
            let unpaired = namesakes.unpaired.lock().unwrap_or_else(PoisonError::into_inner);
            let Some(new_home) = &*unpaired else { continue };
            for (home, old) in &namesakes.by_home {
                if !old.is_paired.load(Ordering::Relaxed) {
                    misses.push((old.position, near_miss(name, home, new_home, &old.document)));
                }
            }
        }
        misses.sort_by_key(|(position, _)| *position);
        misses.into_iter().map(|(_, advice)| advice).collect()
    }

    fn keys(&self, header: &Header<'_>) -> (Name, Home) {
        let namespace = Some(header.namespace()).filter(|namespace| !namespace.is_empty());
        let home = [header.group(), namespace.unwrap_or(self.default_namespace)];
        ([header.kind(), header.name()].map(str::to_owned), home.map(str::to_owned))
    }
}

fn near_miss([kind, name]: &Name, old: &Home, new: &Home, document: &Document) -> Diagnostic {
    let (what, field, old, new) = match old[0] == new[0] {
        true => ("namespace", "metadata.namespace", &old[1], &new[1]),
        false => ("group", "apiVersion", &old[0], &new[0]),
    };
    let message = format!(
        "the old {kind} {name:?} is in another {what}, {old:?}, so the one in {new:?} is no update of it"
    );
    let advice = Diagnostic::new(Severity::Advice, message).at(document.locate(field));
    match what {
        "namespace" => {
            advice.with_help("--namespace gives the namespace of objects that name none")
        }
        _ => advice,
    }
}
