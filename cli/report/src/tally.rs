//! The counts behind the summary line and the exit status.

use std::ops::AddAssign;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    Failed,
    Unreadable,
    /// Nothing is known about its kind.
    Skipped,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub passed: usize,
    pub failed: usize,
    pub unreadable: usize,
    pub skipped: usize,
    /// Of those that passed, how many have advice or a warning that is denied.
    pub advised: usize,
    warnings: Remarks,
    advice: Remarks,
}

/// Warnings, or pieces of advice.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Remarks {
    pub all: usize,
    /// Those that fail the run.
    pub denied: usize,
}

impl Tally {
    pub(super) fn count(&mut self, outcome: Outcome, warnings: Remarks, advice: Remarks) {
        *match outcome {
            Outcome::Passed => &mut self.passed,
            Outcome::Failed => &mut self.failed,
            Outcome::Unreadable => &mut self.unreadable,
            Outcome::Skipped => &mut self.skipped,
        } += 1;
        self.advised +=
            usize::from(outcome == Outcome::Passed && warnings.denied + advice.denied > 0);
        self.warnings += warnings;
        self.advise(advice);
    }

    pub(super) fn advise(&mut self, advice: Remarks) {
        self.advice += advice;
    }

    pub fn total(self) -> usize {
        self.passed + self.failed + self.unreadable + self.skipped
    }

    pub fn fails(self) -> bool {
        self.failed + self.unreadable + self.warnings.denied + self.advice.denied > 0
    }

    /// Such as `3 documents: 2 allowed, 1 denied; 1 warning`.
    pub fn summary(self, command: &str, deny_advice: bool) -> String {
        let [noun, passed, failed] = match command {
            "test" => ["case", "passed", "failed"],
            "diff" if self.total() == 0 => return "no breaking change found".to_owned(),
            "diff" => ["change", "to review", "breaking"],
            _ => ["document", "allowed", "denied"],
        };
        let plural = |count: usize| if count == 1 { "" } else { "s" };
        let list = |counts: &[(usize, &str)]| {
            let present = counts.iter().filter(|(count, _)| *count > 0);
            present.map(|(count, word)| format!("{count} {word}")).collect::<Vec<_>>().join(", ")
        };
        let outcomes = list(&[
            (self.passed, passed),
            (self.failed, failed),
            (self.unreadable, "unreadable"),
            (self.skipped, "skipped"),
        ]);
        let denied = match self.advice.denied {
            0 => String::new(),
            _ if deny_advice => " (denied by --deny-advice)".to_owned(),
            count => format!(" ({count} denied)"),
        };
        let flag = if self.warnings.denied > 0 { " (denied by --deny-warnings)" } else { "" };
        let remarks = list(&[
            (self.warnings.all, &format!("warning{}{flag}", plural(self.warnings.all))),
            (self.advice.all, &format!("piece{} of advice{denied}", plural(self.advice.all))),
        ]);
        let separator = if remarks.is_empty() { "" } else { "; " };
        format!("{} {noun}{}: {outcomes}{separator}{remarks}", self.total(), plural(self.total()))
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.passed += other.passed;
        self.failed += other.failed;
        self.unreadable += other.unreadable;
        self.skipped += other.skipped;
        self.advised += other.advised;
        self.warnings += other.warnings;
        self.advise(other.advice);
    }
}

impl AddAssign for Remarks {
    fn add_assign(&mut self, other: Self) {
        self.all += other.all;
        self.denied += other.denied;
    }
}
