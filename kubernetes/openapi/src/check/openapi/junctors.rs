//! `allOf`, `anyOf`, `oneOf` and `not`.

use kcel_libs::go::Quoted;
use kcel_status::LinkedPath;
use kcel_value::Value;

use super::{Outcome, Walk};
use crate::node::{Junctors, Node};

impl<'a> Walk<'_, 'a> {
    /// Nothing inside a junctor ratchets: only the node that has it does.
    pub(super) fn of_junctors(
        &mut self,
        junctors: &Junctors,
        value: Value<'a>,
        at: &LinkedPath<'_>,
    ) -> Outcome {
        let mut outcome = Outcome::default();
        for (members, exactly_one) in [(&junctors.any_of, false), (&junctors.one_of, true)] {
            if !members.is_empty() {
                outcome += self.of_alternatives(members, exactly_one, value, at);
            }
        }
        let mut passed = 0;
        for member in &junctors.all_of {
            let result = self.visit(member, value, None, at, true);
            passed += usize::from(!result.failed);
            outcome += result;
        }
        if passed < junctors.all_of.len() {
            let none = if passed == 0 { ". None validated" } else { "" };
            outcome += self.fail_unplaced(at, |name| {
                format!("{} must validate all the schemas (allOf){none}", Quoted(name))
            });
        }
        if junctors.not.as_ref().is_some_and(|not| !self.try_quietly(not, value, at).failed) {
            outcome += self.fail_unplaced(at, |name| {
                format!("{} must not validate the schema (not)", Quoted(name))
            });
        }
        outcome
    }

    fn of_alternatives(
        &mut self,
        members: &[Node],
        exactly_one: bool,
        value: Value<'a>,
        at: &LinkedPath<'_>,
    ) -> Outcome {
        let (mut passed, mut first_pass) = (0, Outcome::default());
        let mut closest: Option<(&Node, Outcome)> = None;
        for member in members {
            let result = self.try_quietly(member, value, at);
            if !result.failed {
                passed += 1;
                first_pass = if passed == 1 { result } else { first_pass };
                if !exactly_one {
                    break;
                }
            } else if closest.is_none_or(|(_, best)| result.matches > best.matches) {
                closest = Some((member, result));
            }
        }
        if passed == 1 {
            return first_pass;
        }
        let mut outcome = self.fail_unplaced(at, |name| {
            let name = Quoted(name);
            let only = "must validate one and only one schema (oneOf)";
            match passed {
                _ if !exactly_one => format!("{name} must validate at least one schema (anyOf)"),
                0 => format!("{name} {only}. Found none valid"),
                _ => format!("{name} {only}. Found {passed} valid alternatives"),
            }
        });
        if let Some((member, result)) = closest.filter(|_| passed == 0) {
            outcome += if self.loud { self.visit(member, value, None, at, true) } else { result };
        }
        outcome
    }

    fn try_quietly(&mut self, node: &Node, value: Value<'a>, at: &LinkedPath<'_>) -> Outcome {
        let loud = std::mem::replace(&mut self.loud, false);
        let outcome = self.visit(node, value, None, at, true);
        self.loud = loud;
        outcome
    }
}
