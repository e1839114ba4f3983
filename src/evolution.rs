//! What a change to CRDs breaks, and objects that make rules fail.

use bytemuck::TransparentWrapper;
use kcel_evolution as inner;

use crate::diagnostic::Diagnostic;
use crate::validator::{Rule, Validator};
use crate::verdict::Verdict;

impl Validator {
    /// What breaks users, or may, when the CRDs of `new` take the place of this validator's. A
    /// change that only loosens a keyword is left out.
    ///
    /// ```
    /// use kcel::{SearchOptions, Validator};
    ///
    /// let crd = std::fs::read_to_string("examples/quickstart/crd.yaml")?;
    /// let old = Validator::builder().file("old.yaml", &crd).build()?;
    /// let new = Validator::builder().file("new.yaml", crd.replace("'30s'", "'1m'")).build()?;
    ///
    /// let [change] = &old.diff(&new, &SearchOptions::new())[..] else { panic!() };
    /// assert!(change.is_breaking() && change.node() == "spec.cooldown");
    /// let witness = change.witness().unwrap().object();
    /// assert!(old.validate(witness).is_allowed() && !new.validate(witness).is_allowed());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn diff(&self, new: &Validator, options: &SearchOptions) -> Vec<Change> {
        inner::diff(&self.0, &new.0, &options.0).into_iter().map(Change).collect()
    }

    /// A valid object of each kind that has a CRD or a rule set, and for each rule a smallest change
    /// to it that makes the rule fail.
    ///
    /// ```
    /// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
    /// let generated = validator.generate(&kcel::SearchOptions::new());
    /// let [valid, failing @ ..] = generated.cases() else { panic!() };
    /// assert!(valid.rule().is_none() && validator.validate(valid.example().object()).is_allowed());
    /// assert_eq!((failing.len(), generated.missed().len()), (3, 0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn generate(&self, options: &SearchOptions) -> Generated {
        let inner::Generated { cases, missed } = inner::generate(&self.0, &options.0);
        Generated {
            cases: cases.into_iter().map(GeneratedCase).collect(),
            missed: missed.into_iter().map(Diagnostic).collect(),
        }
    }
}

/// How [`Validator::diff`] and [`Validator::generate`] search. The same options give the same result.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SearchOptions(inner::Options);

impl SearchOptions {
    /// The seed is 0, and there are no samples.
    pub fn new() -> Self {
        Self::default()
    }

    /// Another seed makes other random choices.
    pub fn seed(mut self, seed: u64) -> Self {
        self.0.seed = seed;
        self
    }

    /// Adds an object, as JSON text, to take values from. One that is not valid is passed over.
    pub fn sample(mut self, json: impl Into<String>) -> Self {
        self.0.samples.push(json.into());
        self
    }
}

/// One change that breaks users, or may. From [`Validator::diff`].
#[derive(Clone, Debug)]
pub struct Change(inner::Change);

impl Change {
    /// Whether it is known to break. A changed rule or pattern is not, unless it has a witness.
    pub fn is_breaking(&self) -> bool {
        self.0.diagnostic.severity == kcel_pipeline::Severity::Error
    }

    /// The change in words, at its line. Its code tells the kind of change, such as `field-removed`.
    pub fn diagnostic(&self) -> Diagnostic {
        Diagnostic(self.0.diagnostic.clone())
    }

    /// The CRD's `metadata.name`.
    pub fn crd(&self) -> &str {
        &self.0.crd
    }

    /// Empty for a change to the whole CRD.
    pub fn version(&self) -> &str {
        &self.0.version
    }

    /// Its node in the schema, such as `spec.rules[*]`; empty for the whole object.
    pub fn node(&self) -> &str {
        &self.0.node
    }

    /// For a tightening: whether ratcheting lets a stored object that breaks it be updated elsewhere.
    pub fn is_ratcheted(&self) -> Option<bool> {
        self.0.is_ratcheted
    }

    /// Whether it can deny objects, so that a witness was sought.
    pub fn was_searched(&self) -> bool {
        !matches!(self.0.witness, inner::Witness::NotSought)
    }

    /// A request that the old CRD allows and the new one denies. That none was found proves nothing.
    pub fn witness(&self) -> Option<&Example> {
        match &self.0.witness {
            inner::Witness::Found(example) => Some(Example::wrap_ref(example)),
            _ => None,
        }
    }
}

/// A request that a search found, and the answer to it.
#[derive(Clone, Debug, TransparentWrapper)]
#[repr(transparent)]
pub struct Example(inner::Example);

impl Example {
    /// The body, as JSON text.
    pub fn object(&self) -> &str {
        &self.0.write.object
    }

    /// For an update, the stored object.
    pub fn old(&self) -> Option<&str> {
        self.0.write.old.as_deref()
    }

    /// `status`, or empty for the object itself.
    pub fn subresource(&self) -> &str {
        if self.0.write.is_to_status { "status" } else { "" }
    }

    /// For a witness, the new CRD's answer.
    pub fn verdict(&self) -> &Verdict {
        Verdict::wrap_ref(&self.0.answer)
    }
}

/// What [`Validator::generate`] finds.
#[derive(Clone, Debug)]
#[must_use]
pub struct Generated {
    cases: Vec<GeneratedCase>,
    missed: Vec<Diagnostic>,
}

impl Generated {
    /// Each valid object comes before the cases that are changes to it.
    pub fn cases(&self) -> &[GeneratedCase] {
        &self.cases
    }

    /// Advice on each rule that has no case. Such a rule may be dead.
    pub fn missed(&self) -> &[Diagnostic] {
        &self.missed
    }
}

/// A valid object, or a request that makes a rule fail.
#[derive(Clone, Debug)]
pub struct GeneratedCase(inner::Case);

impl GeneratedCase {
    /// What it shows, on one line.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// `None` for a valid object.
    pub fn rule(&self) -> Option<&Rule> {
        self.0.rule.as_ref().map(Rule::wrap_ref)
    }

    /// The request and its answer.
    pub fn example(&self) -> &Example {
        Example::wrap_ref(&self.0.example)
    }
}
