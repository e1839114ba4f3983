//! The stored objects of a request.

use std::collections::HashMap;

use kcel::{CauseKind, Diagnostic, Document, Format, Request, Scratch, Strictness, Validator};
use kcel_advice::old::{Home, near_miss};

use crate::text::Text;

/// What an object has in common with its old version.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Identity {
    kind_and_name: [String; 2],
    home: Home,
}

impl Identity {
    /// An object that has only a `generateName` is like no other.
    pub fn of(document: &Document, default_namespace: &str) -> Option<Self> {
        let header = document.header();
        let namespace = Some(header.namespace()).filter(|namespace| !namespace.is_empty());
        (!header.name().is_empty()).then(|| Self {
            kind_and_name: [header.kind(), header.name()].map(str::to_owned),
            home: [header.group(), namespace.unwrap_or(default_namespace)].map(str::to_owned),
        })
    }

    fn of_its_scale(&self) -> Self {
        Self {
            kind_and_name: ["Scale".to_owned(), self.kind_and_name[1].clone()],
            home: ["autoscaling".to_owned(), self.home[1].clone()],
        }
    }
}

pub struct OldObjects {
    documents: Vec<Document>,
    places: HashMap<Identity, usize>,
    /// The last of each kind and name.
    namesakes: HashMap<[String; 2], (Home, usize)>,
}

impl OldObjects {
    pub fn read(text: &Text, namespace: &str, validator: &Validator) -> Result<Self, Diagnostic> {
        let documents: Vec<_> = text.documents(Format::Manifests).collect::<Result<_, _>>()?;
        let (mut places, mut namesakes) = (HashMap::new(), HashMap::new());
        for (place, document) in documents.iter().enumerate() {
            let Some(identity) = Identity::of(document, namespace) else { continue };
            let header = document.header();
            if validator.has_subresource(header.api_version(), header.kind(), "scale") {
                places.entry(identity.of_its_scale()).or_insert(place);
            }
            namesakes.insert(identity.kind_and_name.clone(), (identity.home.clone(), place));
            places.insert(identity, place);
        }
        Ok(Self { documents, places, namesakes })
    }

    pub fn first(&self) -> Option<&Document> {
        self.documents.first()
    }

    pub fn get(&self, new: &Identity) -> Option<&Document> {
        self.places.get(new).map(|&place| &self.documents[place])
    }

    /// Advice for an object that has no old version, if one was likely meant as that.
    pub fn near_miss(&self, new: &Identity) -> Option<Diagnostic> {
        let (home, place) = self.namesakes.get(&new.kind_and_name)?;
        Some(near_miss(&self.documents[*place], home, &new.home))
    }

    /// What reading them has lost.
    pub fn notices(&self) -> impl Iterator<Item = Diagnostic> {
        self.documents.iter().flat_map(Document::notices)
    }
}

/// Why no server could hold `old`. One may well hold what it would now deny.
pub fn undecodable(
    old: &Document,
    validator: &Validator,
    scratch: &mut Scratch,
) -> Option<Diagnostic> {
    let request = Request::new().unknown_fields(Strictness::Ignore);
    let verdict = validator.validate_encrypted(scratch, old.json(), &request);
    let cause = verdict.causes().first().filter(|cause| cause.kind() == CauseKind::WrongType)?;
    (verdict.status()?.code() == 400).then(|| cause.diagnostic(old))
}
