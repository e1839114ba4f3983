//! Finds an object that one file holds twice, with different contents.

use std::collections::HashMap;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use kcel::{Document, Format};
use kcel_input::files::Input;

/// So many objects of a file are remembered, which keeps memory from growing with it.
const MOST_OBJECTS: usize = 100_000;

/// Hashes of what identifies an object, and of all of it.
#[derive(Clone, Copy)]
pub struct Fingerprint {
    identity: u64,
    contents: u64,
    line: usize,
}

/// The objects so far of the file that is being read.
#[derive(Default)]
pub struct Seen<'a> {
    file: Option<&'a Input>,
    by_identity: HashMap<u64, Fingerprint, FixedState>,
}

impl Fingerprint {
    /// A line of JSON Lines is a request of its own, and has none.
    pub fn of(file: &Input, document: &Document, default_namespace: &str) -> Option<Self> {
        let header = (file.format() != Format::JsonLines).then(|| document.header())?;
        let namespace = Some(header.namespace()).filter(|namespace| !namespace.is_empty());
        let identity =
            (header.group(), header.kind(), namespace.unwrap_or(default_namespace), header.name());
        (!header.name().is_empty()).then(|| Self {
            identity: FixedState::default().hash_one(identity),
            contents: FixedState::default().hash_one(document.json()),
            line: document.line(),
        })
    }
}

impl<'a> Seen<'a> {
    /// The line of the object that this one replaces, if that differs from it.
    pub fn add(&mut self, file: &'a Input, object: Fingerprint) -> Option<usize> {
        if !self.file.replace(file).is_some_and(|before| std::ptr::eq(before, file)) {
            self.by_identity = HashMap::default();
        }
        if self.by_identity.len() == MOST_OBJECTS
            && !self.by_identity.contains_key(&object.identity)
        {
            return None;
        }
        let earlier = self.by_identity.insert(object.identity, object)?;
        (earlier.contents != object.contents).then_some(earlier.line)
    }
}
