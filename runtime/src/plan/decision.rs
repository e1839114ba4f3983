//! Planning many rules as one [`Decision`].
//!
//! First the rules' `&&`, `||`, `!` and `?:` become branches between their other parts. Then each way
//! through the branches is followed with what it has learnt so far, and a branch whose answer is
//! known leaves only its cost.

use std::collections::HashMap;

use kcel_checker::Checked;
use kcel_parser::operators::{AND, CONDITIONAL, EQUALS, IN, NOT, NOT_EQUALS, OR};
use kcel_parser::{Expr, Literal};
use kcel_value::{Type, text};

use super::{Plan, Planned, Planner, Planning, Tree};
use crate::node::comparison::{Text, USUAL_COST, traversal};
use crate::node::decision::{Decision, Edge, Subject, Vertex};
use crate::node::{Operand, Test};
use crate::{Environment, Program};

/// A set of subjects is one word.
const MAX_SUBJECTS: usize = 64;
/// Past this many vertices for each branch, nothing more is learnt, so the graph stays in proportion.
const VERTICES_FOR_A_BRANCH: usize = 8;

/// What a test asks of a field.
enum Question<'t> {
    Present,
    Equals { text: &'t str, negated: bool },
    OneOf(Vec<&'t str>),
}

struct Branch<'t> {
    cost: u64,
    question: Option<(usize, Question<'t>)>,
    /// From false and from true; they lead to earlier branches.
    exits: [Edge; 2],
    /// The subjects that this branch and those after it ask about.
    live: u64,
}

/// A field's presence or its text.
struct Asked<'t> {
    name: String,
    is_presence: bool,
    uses: usize,
    texts: Vec<&'t str>,
    path: Option<Operand>,
}

/// For some subjects: 0 or 1 for a presence, else the place among its texts, or past them for any other.
type Facts = Vec<(usize, usize)>;

struct Lowering<'t> {
    planner: Planner<'t>,
    tests: Vec<Test>,
    branches: Vec<Branch<'t>>,
    subjects: Vec<Asked<'t>>,
}

pub(crate) fn plan_all(environment: &Environment, rules: &[&Checked]) -> Option<Program> {
    let &first = rules.first()?;
    let planner = Planner::new(environment, Tree::Checked(first), Planning::Optimised);
    let mut lowering =
        Lowering { planner, tests: Vec::new(), branches: Vec::new(), subjects: Vec::new() };
    let mut start = Edge::HOLDS;
    for &rule in rules.iter().rev() {
        lowering.planner.tree = Tree::Checked(rule);
        start = lowering.lower(rule, rule.root(), [Edge::GIVES_UP, start], false).ok()?;
    }
    let Lowering { planner, tests, branches, subjects } = lowering;
    let mut threading = Threading {
        branches: &branches,
        subjects: &subjects,
        states: Vec::new(),
        known: HashMap::new(),
    };
    let start = threading.follow(start, &Facts::new());
    let mut vertices = Vec::new();
    while let Some((branch, facts)) = threading.states.get(vertices.len()).cloned() {
        vertices.push(threading.vertex(branch, &facts));
    }
    let subjects = subjects.into_iter().map(|asked| match asked.path {
        Some(Operand::Path(path)) => {
            Some(Subject { path, texts: asked.texts.into_iter().map(Text::new).collect() })
        }
        _ => None,
    });
    let decision = Decision {
        start,
        vertices: vertices.into(),
        tests: tests.into(),
        subjects: subjects.collect(),
    };
    Some(planner.finish(Planned::new(Operand::node(decision), 0)))
}

impl<'t> Lowering<'t> {
    /// The way into `expr`, given the ways on from false and from true.
    fn lower(
        &mut self,
        rule: &'t Checked,
        expr: &'t Expr,
        [no, yes]: [Edge; 2],
        is_branch: bool,
    ) -> Plan<Edge> {
        if let Some(Literal::Bool(truth)) = expr.as_literal() {
            return Ok(if *truth { yes } else { no });
        }
        let (first, exits) = match expr
            .as_call()
            .map(|call| (call.function.as_str(), &call.args[..]))
        {
            Some((AND, [left, right])) => (left, [no, self.lower(rule, right, [no, yes], false)?]),
            Some((OR, [left, right])) => (left, [self.lower(rule, right, [no, yes], false)?, yes]),
            Some((CONDITIONAL, [condition, then, otherwise])) => (
                condition,
                [
                    self.lower(rule, otherwise, [no, yes], true)?,
                    self.lower(rule, then, [no, yes], true)?,
                ],
            ),
            Some((NOT, [operand])) => {
                let edge = self.lower(rule, operand, [yes, no], false)?;
                return Ok(Edge { cost: edge.cost + 1, ..edge });
            }
            _ => return self.branch(rule, expr, [no, yes], is_branch),
        };
        self.lower(rule, first, exits, false)
    }

    #[inline(never)]
    fn branch(
        &mut self,
        rule: &'t Checked,
        expr: &'t Expr,
        exits: [Edge; 2],
        is_branch: bool,
    ) -> Plan<Edge> {
        let planned =
            if is_branch { self.planner.resolved(expr)? } else { self.planner.plan(expr)? };
        let question = match question(rule, expr) {
            Some((field, question)) => {
                self.subject(field, &question)?.map(|subject| (subject, question))
            }
            None => None,
        };
        let later =
            exits.iter().filter_map(|exit| self.branches.get(exit.to)).map(|branch| branch.live);
        let live = later
            .fold(question.as_ref().map_or(0, |(subject, _)| 1 << subject), |all, live| all | live);
        self.branches.push(Branch { cost: planned.cost, question, exits, live });
        self.tests.push(planned.test);
        Ok(Edge { to: self.branches.len() - 1, cost: 0 })
    }

    fn subject(&mut self, field: &'t Expr, question: &Question<'t>) -> Plan<Option<usize>> {
        let texts = match question {
            Question::Present => &[][..],
            Question::Equals { text, .. } => std::slice::from_ref(text),
            Question::OneOf(texts) => texts,
        };
        let is_presence = matches!(question, Question::Present);
        let Some(select) = field.as_select() else { return Ok(None) };
        let Some(name) =
            select.operand.qualified_name().map(|parent| format!("{parent}.{}", select.field))
        else {
            return Ok(None);
        };
        let known = self
            .subjects
            .iter()
            .position(|asked| asked.name == name && asked.is_presence == is_presence);
        let subject = known.unwrap_or(self.subjects.len());
        if subject == MAX_SUBJECTS {
            return Ok(None);
        }
        if known.is_none() {
            let path = if is_presence { None } else { Some(self.planner.plan(field)?.operand()) };
            self.subjects.push(Asked { name, is_presence, uses: 0, texts: Vec::new(), path });
        }
        let asked = &mut self.subjects[subject];
        asked.uses += 1;
        // A switch compares texts one by one, so it takes only so many; the rest count as any other.
        for text in texts {
            if asked.texts.len() < Text::MOST_SCANNED && !asked.texts.contains(text) {
                asked.texts.push(text);
            }
        }
        Ok(Some(subject))
    }
}

/// The field that `expr` asks about, and what it asks. Only fields of typed objects count: their
/// tests have the same cost wherever they stand.
fn question<'t>(rule: &Checked, expr: &'t Expr) -> Option<(&'t Expr, Question<'t>)> {
    let (field, question) =
        match expr.as_call().map(|call| (call.function.as_str(), &call.args[..])) {
            Some((operator @ (EQUALS | NOT_EQUALS), [field, text])) => {
                (field, Question::Equals { text: text.as_str()?, negated: operator == NOT_EQUALS })
            }
            Some((IN, [field, list])) => {
                let texts: Vec<_> =
                    list.as_list()?.items.iter().map(Expr::as_str).collect::<Option<_>>()?;
                (field, Question::OneOf(Some(texts).filter(|texts| !texts.is_empty())?))
            }
            _ => (expr, Question::Present),
        };
    let select = field
        .as_select()
        .filter(|select| select.test_only == matches!(question, Question::Present))?;
    let is_plain = select.field.bytes().all(|byte| byte != b'.');
    (is_plain && matches!(rule.type_of(&select.operand), Type::Object(_)))
        .then_some((field, question))
}

struct Threading<'l, 't> {
    branches: &'l [Branch<'t>],
    subjects: &'l [Asked<'t>],
    /// For each vertex, its branch and what is known there.
    states: Vec<(usize, Facts)>,
    known: HashMap<(usize, Facts), usize>,
}

impl Threading<'_, '_> {
    fn is_learning(&self) -> bool {
        self.states.len() < self.branches.len() * VERTICES_FOR_A_BRANCH
    }

    /// Goes on through the branches that `facts` answer, to the vertex of the first that they do not.
    fn follow(&mut self, mut edge: Edge, facts: &Facts) -> Edge {
        let branch = loop {
            let Some(branch) = self.branches.get(edge.to) else { return edge };
            let Some((answer, cost)) = self.answer(branch, facts) else { break branch };
            let exit = branch.exits[usize::from(answer)];
            edge = Edge { to: exit.to, cost: edge.cost + cost + exit.cost };
        };
        let matters = |&&(subject, _): &&(usize, usize)| {
            branch.live >> subject & 1 == 1 && self.is_learning()
        };
        let state = (edge.to, facts.iter().filter(matters).copied().collect());
        let vertex = *self.known.entry(state).or_insert_with_key(|state| {
            self.states.push(state.clone());
            self.states.len() - 1
        });
        Edge { to: vertex, ..edge }
    }

    /// A branch's answer and its whole cost, if the facts give them.
    fn answer(&self, branch: &Branch<'_>, facts: &Facts) -> Option<(bool, u64)> {
        let (subject, question) = branch.question.as_ref()?;
        let &(_, fact) = facts.iter().find(|(known, _)| known == subject)?;
        let found = self.subjects[*subject].texts.get(fact);
        Some(match question {
            Question::Present => (fact == 1, branch.cost),
            Question::OneOf(texts) => (texts.contains(found?), branch.cost),
            Question::Equals { text, negated } => {
                let shorter = text::code_points(found?).min(text::code_points(text));
                ((found? == text) != *negated, branch.cost - USUAL_COST + traversal(shorter as u64))
            }
        })
    }

    fn vertex(&mut self, at: usize, facts: &Facts) -> Vertex {
        let (branch, subjects) = (&self.branches[at], self.subjects);
        let is_new = |&subject: &usize| {
            subjects[subject].uses > 1 && facts.iter().all(|&(known, _)| known != subject)
        };
        let learnt = branch
            .question
            .as_ref()
            .map(|(subject, _)| *subject)
            .filter(is_new)
            .filter(|_| self.is_learning());
        let with = |fact| {
            let mut facts: Facts =
                facts.iter().copied().chain(learnt.map(|subject| (subject, fact))).collect();
            facts.sort_unstable();
            facts
        };
        if let Some(subject) = learnt.filter(|&subject| !subjects[subject].is_presence) {
            let count = subjects[subject].texts.len();
            let cases =
                (0..count).map(|fact| self.follow(Edge { to: at, cost: 0 }, &with(fact))).collect();
            return Vertex::Switch(
                subject,
                cases,
                self.follow(Edge { to: at, cost: 0 }, &with(count)),
            );
        }
        let exit = |answer: usize| {
            let Edge { to, cost } = branch.exits[answer];
            self.follow(Edge { to, cost: cost + branch.cost }, &with(answer))
        };
        Vertex::Test(at, [0, 1].map(exit))
    }
}
