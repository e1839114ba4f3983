//! What linting a CRD finds.

use kcel_status::{Cause, Finding, Path, Status, Verdict, Wording};
use kcel_value::Release;

/// The server's answer to a CRD, and what we add to it.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub errors: Vec<Problem>,
    /// The Warning headers: each `text` is the server's.
    pub warnings: Vec<Finding>,
    /// What we notice and the server would not say, or not yet.
    pub advice: Vec<Finding>,
    /// One entry for each distinct schema that has rules.
    pub costs: Vec<SchemaCost>,
}

impl Report {
    pub fn is_allowed(&self) -> bool {
        self.errors.is_empty()
    }

    /// `None` when the CRD is accepted.
    pub fn status(&self) -> Option<Status> {
        Some(self.errors.first()?.cause.reason.status())
    }

    /// The answer, and the costs.
    pub fn into_verdict(self) -> (Verdict, Vec<SchemaCost>) {
        let causes = self.errors.into_iter().map(|Problem { cause, finding }| match finding {
            Some(finding) => cause.worded(finding),
            None => Cause { wording: Wording::Repeat, ..cause },
        });
        let (warnings, advice) = (self.warnings, self.advice);
        (Verdict { causes: causes.collect(), warnings, advice, ..Verdict::default() }, self.costs)
    }
}

/// One of the server's errors.
#[derive(Clone, Debug)]
pub struct Problem {
    /// The server's words. Its `path` is the place in the user's document.
    pub cause: Cause,
    /// The same for people. `None` where it would only repeat another problem.
    pub finding: Option<Finding>,
}

/// The estimated cost of one schema's rules.
#[derive(Clone, Debug, Default)]
pub struct SchemaCost {
    /// The versions that have this schema.
    pub versions: Vec<String>,
    /// Where the first of them has it.
    pub path: Path,
    pub rules: Vec<RuleCost>,
    /// The sum of the rules' totals.
    pub total: u64,
    /// If the sum or a rule is over its limit: bounds under which everything fits.
    pub remedy: Option<Remedy>,
    /// For a policy, whose estimates the server holds to no limit: what the sum may be when it runs.
    pub budget: Option<u64>,
}

impl SchemaCost {
    /// The most that [`SchemaCost::total`] may be.
    pub const LIMIT: u64 = 100_000_000;
}

/// The estimated cost of a `rule` or a `messageExpression`.
#[derive(Clone, Debug, Default)]
pub struct RuleCost {
    /// Where its text is in the document.
    pub path: Path,
    /// The field of an object that it is on, such as `spec.rules[*]`; empty for the root.
    pub at: String,
    pub expression: String,
    pub is_message: bool,
    /// For one evaluation.
    pub estimate: u64,
    /// How many evaluations the server reckons with.
    pub cardinality: u64,
    /// The product, which is held to the limit.
    pub total: u64,
    /// If it is over the limit: the part of the CRD's one plan that bears on it.
    pub remedy: Option<Remedy>,
    /// As [`SchemaCost::budget`], for one expression.
    pub budget: Option<u64>,
}

impl RuleCost {
    /// The most that [`RuleCost::total`] may be.
    pub const LIMIT: u64 = 10_000_000;
}

/// Changes that bring a cost within its limit. It displays as a sentence of help.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Remedy {
    /// Expressions to write anew: where each is, and its new text.
    pub rewritten: Vec<(Path, String)>,
    pub bounds: Vec<Bound>,
    /// The cost that is estimated with all of them in place.
    pub cost: u64,
}

/// A size limit to add to the schema, or to lower.
#[derive(Clone, Debug, PartialEq)]
pub struct Bound {
    /// The schema node in the document.
    pub path: Path,
    /// The field that it describes, as [`RuleCost::at`].
    pub at: String,
    /// `maxItems`, `maxLength` or `maxProperties`.
    pub keyword: &'static str,
    pub current: Option<i64>,
    pub suggested: i64,
    /// What else its author must know for it to count.
    pub caveat: Option<&'static str>,
}

/// The oldest release that accepts a CRD.
#[derive(Clone, Debug)]
pub struct Oldest {
    pub release: Release,
    /// The last that accepts it.
    pub newest: Release,
    /// What the release before refuses. Empty at [`Release::OLDEST`].
    pub needs: Vec<Finding>,
}
