//! Rewriting a checked expression, and its stock form.

use kcel_lower::{Op, Refusal, Target, Term};
use kcel_parser::Issue;

use super::{CompileError, Environment, Program, Type};
use crate::Release;

/// Replaces what matches one CEL pattern by another.
///
/// A name with a capital stands for any expression, and `K(x)` for one that may read the macro's
/// variable `x`. No variable is captured, and an operand that would have failed still fails.
///
/// ```
/// use kcel::{Environment, Rewrite, Type};
///
/// let rewrites = [
///     Rewrite::new("size(L.filter(x, P(x))) > 0", "L.exists(x, P(x))")?,
///     Rewrite::new("size(S) == 0", "S == ''")?.where_type("S", Type::STRING),
/// ];
/// let environment = Environment::default().with_variable("names", Type::list(Type::STRING));
/// let program = environment.compile("size(names) == 0 || names.filter(n, size(n) == 0).size() > 0")?;
/// assert_eq!(program.rewrite(&rewrites)?, "size(names) == 0 || names.exists(x, x == '')");
/// # Ok::<(), kcel::CompileError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Rewrite(pub(crate) kcel_lower::Rewrite);

impl Rewrite {
    /// It is an error if a pattern does not parse, or if `to` has a variable that `from` lacks.
    pub fn new(from: &str, to: &str) -> Result<Self, CompileError> {
        kcel_lower::Rewrite::new(from, to).map(Self).map_err(|issues| {
            let text = issues.text().to_owned();
            CompileError::new(issues.into(), &text)
        })
    }

    /// Has it apply only where the checker gave a variable of the pattern this type.
    #[must_use]
    pub fn where_type(self, variable: &str, wanted: Type) -> Self {
        let variable = variable.to_owned();
        Self(self.0.when(move |found| *found.ty(&variable) == wanted.0))
    }
}

impl Program {
    /// Its text with the first [`Rewrite`] that matches applied at each node, from the leaves up. It is
    /// an error if that grows too large to parse.
    pub fn rewrite(&self, rewrites: &[Rewrite]) -> Result<String, CompileError> {
        let rewrites = Vec::from_iter(rewrites.iter().map(|rewrite| rewrite.0.clone()));
        let term = kcel_lower::rewrite(&Term::of(&self.inner.checked, 0), &rewrites);
        match term.find(&|node| matches!(node.op(), Op::Refused(_))) {
            Some(refused) => Err(error(Refusal::new(refused.to_string()), self.source())),
            None => Ok(term.to_string()),
        }
    }
}

impl Environment {
    /// The cheapest expression with the same result that `release` accepts in a new rule: `source`
    /// itself, if it does. The error marks the call that has no such form.
    ///
    /// ```
    /// use kcel::{Environment, Release, Type};
    ///
    /// let environment = Environment::default().with_variable("dir", Type::STRING);
    /// let stock = environment.stock_form("path.isAbs(dir)", Release::default())?;
    /// assert_eq!(stock, "dir.startsWith('/')");
    /// assert!(environment.stock_form("json.decode(dir)", Release::default()).is_err());
    /// # Ok::<(), kcel::CompileError>(())
    /// ```
    pub fn stock_form(&self, source: &str, release: Release) -> Result<String, CompileError> {
        let term = Term::of(&self.compile(source)?.inner.checked, 0);
        let mut stock = kcel_libs::environment_for_new_rules(release.0, false);
        self.inner
            .declarations
            .variables()
            .for_each(|(name, ty)| stock.add_variable(name, ty.clone()));
        let (environment, hints, budget) = (&stock, &*self.hints, kcel_lint::RuleCost::LIMIT);
        let target = Target { release: release.0, environment, hints, budget, rewrites: &[] };
        if target.accepts(&term) && stock.check(source).is_ok() {
            return Ok(source.to_owned());
        }
        target
            .lower(&term, None)
            .map(|lowered| lowered.text)
            .map_err(|refusal| error(refusal, source))
    }
}

fn error(refusal: Refusal, source: &str) -> CompileError {
    let span = refusal.origin.as_ref().map_or(0..source.len(), |origin| origin.span.clone());
    let issue = Issue { help: refusal.help(), ..Issue::new(span, refusal.reason) };
    CompileError::new(kcel_parser::Issues::single(source.into(), issue).into(), source)
}
