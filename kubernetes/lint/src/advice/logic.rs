//! Rules as formulas over facts about an object, with CEL's treatment of errors, and a search for
//! the facts under which a rule fails for want of a field.

use std::collections::HashMap;
use std::rc::Rc;

/// Something that is true or false of an object, by its index.
pub(super) type Fact = usize;

#[derive(Clone)]
pub(super) enum Term {
    Constant(bool),
    Fact(Fact),
    /// True, or an error if the field is absent. `read` numbers it within its rule.
    Read {
        presence: Fact,
        read: usize,
    },
    Not(Rc<Term>),
    /// The term of another expression, whose reads are not the ones asked about.
    Excused(Rc<Term>),
    Joined(Joint, Rc<[Term]>),
    /// `test ? then : otherwise`.
    Choice(Rc<[Term; 3]>),
}

#[derive(Clone, Copy)]
pub(super) enum Joint {
    /// `&&`: false absorbs an error.
    All,
    /// `||`: true absorbs an error.
    Any,
    /// `==` of two booleans.
    Same,
    /// The first error, or else the last term.
    InTurn,
}

impl Term {
    pub const TRUE: Self = Self::Constant(true);

    pub fn negated(self) -> Self {
        Self::Not(Rc::new(self))
    }

    pub fn joined(joint: Joint, terms: impl IntoIterator<Item = Self>) -> Self {
        Self::Joined(joint, terms.into_iter().collect())
    }

    pub fn choice(test: Self, then: Self, otherwise: Self) -> Self {
        Self::Choice(Rc::new([test, then, otherwise]))
    }
}

/// Results, as the bits of a set.
pub(super) const TRUE: u8 = 1;
pub(super) const FALSE: u8 = 2;
/// The error of reading the field that is asked about.
const MISSING: u8 = 4;
const OTHER_ERROR: u8 = 8;
const ERROR: u8 = MISSING | OTHER_ERROR;

/// What a term can come to, given what is assumed.
#[derive(Clone, Copy, Default)]
pub(super) struct Prospect {
    pub results: u8,
    /// A fact that would narrow the results.
    open: Option<Fact>,
    /// The read that gives `MISSING`.
    read: Option<usize>,
}

impl Prospect {
    fn certain(value: bool) -> Self {
        Self { results: if value { TRUE } else { FALSE }, ..Self::default() }
    }

    /// The prospect of something that has these results and is made of `parts`.
    fn of(results: u8, parts: &[Self]) -> Self {
        let open = parts.iter().find_map(|part| part.open).filter(|_| !results.is_power_of_two());
        Self {
            results,
            open,
            read: parts.iter().find_map(|part| part.read).filter(|_| results & MISSING != 0),
        }
    }

    fn each(self) -> impl Iterator<Item = u8> + Clone {
        [TRUE, FALSE, MISSING, OTHER_ERROR]
            .into_iter()
            .filter(move |result| self.results & result != 0)
    }
}

/// What is known of how facts bear on one another.
pub(super) trait Knowledge {
    /// The value of a fact that follows from those assumed.
    fn implied(&self, fact: Fact, assumed: &HashMap<Fact, bool>) -> Option<bool>;
    /// Whether a fact may depend on `presence` in a way that we do not follow.
    fn is_entangled(&self, fact: Fact, presence: Fact) -> bool;
}

/// Objects that lack one field.
pub(super) struct Supposition<'k> {
    knowledge: &'k dyn Knowledge,
    absent: Option<Fact>,
    assumed: HashMap<Fact, bool>,
    /// How many more terms may be evaluated. With none left nothing is certain.
    fuel: &'k mut usize,
}

/// The most facts that a search assumes, which bounds its recursion.
const MAX_ASSUMED: usize = 300;

impl<'k> Supposition<'k> {
    pub fn new(
        knowledge: &'k dyn Knowledge,
        absent: Option<Fact>,
        holding: &[Fact],
        fuel: &'k mut usize,
    ) -> Self {
        let assumed = holding
            .iter()
            .map(|&fact| (fact, true))
            .chain(absent.map(|fact| (fact, false)))
            .collect();
        Self { knowledge, absent, assumed, fuel }
    }

    /// The read at which `rule` fails, for some object against which `others` have nothing else.
    pub fn failing_read(&mut self, rule: &Term, others: &[Term]) -> Option<usize> {
        let own = self.evaluate(rule);
        if own.results & MISSING == 0 || *self.fuel == 0 || self.assumed.len() > MAX_ASSUMED {
            return None;
        }
        let mut open = own.open;
        for other in others {
            let prospect = self.evaluate(other);
            if prospect.results & (TRUE | MISSING) == 0 {
                return None;
            }
            open = open.or(prospect.open);
        }
        let Some(fact) = open else {
            return own.read.filter(|_| own.results == MISSING && *self.fuel > 0);
        };
        [true, false].into_iter().find_map(|value| {
            self.assumed.insert(fact, value);
            let read = self.failing_read(rule, others);
            self.assumed.remove(&fact);
            read
        })
    }

    pub fn evaluate(&mut self, term: &Term) -> Prospect {
        let Some(fuel) = self.fuel.checked_sub(1) else {
            return Prospect { results: TRUE | FALSE | ERROR, ..Prospect::default() };
        };
        *self.fuel = fuel;
        match term {
            Term::Constant(value) => Prospect::certain(*value),
            Term::Fact(fact) => self.fact(*fact),
            Term::Read { presence, read } if self.absent == Some(*presence) => {
                Prospect { results: MISSING, open: None, read: Some(*read) }
            }
            Term::Read { presence, .. } => {
                let present = self.fact(*presence);
                let error = if present.results & FALSE == 0 { 0 } else { OTHER_ERROR };
                Prospect { results: present.results & TRUE | error, ..present }
            }
            Term::Not(inner) => {
                let inner = self.evaluate(inner);
                join(Joint::Same, inner, Prospect::certain(false))
            }
            Term::Excused(inner) => {
                let inner = self.evaluate(inner);
                let error = if inner.results & ERROR == 0 { 0 } else { OTHER_ERROR };
                Prospect::of(inner.results & !ERROR | error, &[inner])
            }
            Term::Joined(joint, terms) => {
                let start = Prospect::certain(!matches!(joint, Joint::Any));
                terms.iter().fold(start, |left, term| join(*joint, left, self.evaluate(term)))
            }
            Term::Choice(terms) => {
                let test = self.evaluate(&terms[0]);
                let mut branch = |taken, term| {
                    if test.results & taken == 0 {
                        Prospect::default()
                    } else {
                        self.evaluate(term)
                    }
                };
                let (then, otherwise) = (branch(TRUE, &terms[1]), branch(FALSE, &terms[2]));
                Prospect::of(
                    test.results & ERROR | then.results | otherwise.results,
                    &[test, then, otherwise],
                )
            }
        }
    }

    fn fact(&self, fact: Fact) -> Prospect {
        match self
            .assumed
            .get(&fact)
            .copied()
            .or_else(|| self.knowledge.implied(fact, &self.assumed))
        {
            Some(value) => Prospect::certain(value),
            None => {
                let is_free =
                    self.absent.is_none_or(|absent| !self.knowledge.is_entangled(fact, absent));
                Prospect { results: TRUE | FALSE, open: is_free.then_some(fact), read: None }
            }
        }
    }
}

fn join(joint: Joint, left: Prospect, right: Prospect) -> Prospect {
    let pairs = left.each().flat_map(|one| right.each().map(move |other| (one, other)));
    let results = pairs.map(|(one, other)| match joint {
        Joint::All if one == FALSE || other == FALSE => FALSE,
        Joint::Any if one == TRUE || other == TRUE => TRUE,
        _ if one & ERROR != 0 => one,
        Joint::Same if other & ERROR == 0 => Prospect::certain(one == other).results,
        _ => other,
    });
    Prospect::of(results.fold(0, |all, one| all | one), &[left, right])
}
