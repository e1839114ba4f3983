//! A Pike VM: every way through the pattern advances together, a character at a time.
//!
//! It works on characters, so a class is one instruction however large, and its copies in
//! `\pL{900}` share their ranges. Each instruction that a search visits counts as work.

use std::collections::HashMap;
use std::ops::Range;

use kcel_value::{Meter, Stop};
use regex_syntax::hir::{Class, Hir, HirKind, Look, Repetition};

use super::Goal;

const COMPILE_STEPS_PER_INSTRUCTION: u64 = 8;

/// A position in a program.
type Pc = u32;

/// The last field of each is where to go on.
#[derive(Clone, Copy)]
enum Instruction {
    Char(char, Pc),
    /// An index into the classes.
    Class(u32, Pc),
    Look(Look, Pc),
    /// Where a group starts, by its number.
    Open(u32, Pc),
    Close(u32, Pc),
    /// The first way is preferred.
    Split(Pc, Pc),
    Match,
}

pub(super) struct Program {
    instructions: Vec<Instruction>,
    /// Sorted ranges, by their first and last characters.
    classes: Vec<Box<[(char, char)]>>,
    start: Pc,
    /// Whether a match can start only at the start of the text.
    is_anchored: bool,
}

impl Program {
    pub fn new(hir: &Hir, meter: &Meter<'_>) -> Result<Self, Stop> {
        let is_anchored = hir.properties().look_set_prefix().contains(Look::Start);
        let program = Self {
            instructions: vec![Instruction::Match],
            classes: Vec::new(),
            start: 0,
            is_anchored,
        };
        let mut compiler = Compiler { program, class_indexes: HashMap::new(), meter };
        let start = compiler.before(hir, 0)?;
        Ok(Self { start, ..compiler.program })
    }

    fn class_has(&self, class: u32, wanted: char) -> bool {
        let ranges = &self.classes[class as usize];
        let at = ranges.partition_point(|&(_, last)| last < wanted);
        ranges.get(at).is_some_and(|&(first, _)| first <= wanted)
    }
}

/// Compiles from the end, so that every instruction is made knowing what follows it.
struct Compiler<'m> {
    program: Program,
    class_indexes: HashMap<*const Class, u32>,
    meter: &'m Meter<'m>,
}

impl Compiler<'_> {
    fn add(&mut self, instruction: Instruction) -> Result<Pc, Stop> {
        self.meter.spend(COMPILE_STEPS_PER_INSTRUCTION)?;
        let instructions = &mut self.program.instructions;
        if instructions.len() == instructions.capacity() {
            self.meter.hold(size_of_val(&instructions[..]))?;
        }
        instructions.push(instruction);
        Ok(instructions.len() as Pc - 1)
    }

    /// The instruction that matches `hir` and goes on to `next`.
    fn before(&mut self, hir: &Hir, next: Pc) -> Result<Pc, Stop> {
        match hir.kind() {
            HirKind::Empty => Ok(next),
            HirKind::Literal(literal) => (String::from_utf8_lossy(&literal.0).chars().rev())
                .try_fold(next, |next, one| self.add(Instruction::Char(one, next))),
            HirKind::Class(class) => {
                let index = self.class(class);
                self.add(Instruction::Class(index, next))
            }
            HirKind::Look(look) => self.add(Instruction::Look(*look, next)),
            HirKind::Capture(capture) => {
                let close = self.add(Instruction::Close(capture.index, next))?;
                let body = self.before(&capture.sub, close)?;
                self.add(Instruction::Open(capture.index, body))
            }
            HirKind::Repetition(repetition) => self.repeat(repetition, next),
            HirKind::Concat(parts) => {
                parts.iter().try_rfold(next, |next, part| self.before(part, next))
            }
            HirKind::Alternation(branches) => {
                let Some((last, others)) = branches.split_last() else { return Ok(next) };
                others.iter().try_rfold(self.before(last, next)?, |later, branch| {
                    let branch = self.before(branch, next)?;
                    self.add(Instruction::Split(branch, later))
                })
            }
        }
    }

    fn class(&mut self, class: &Class) -> u32 {
        let classes = &mut self.program.classes;
        *self.class_indexes.entry(class).or_insert_with(|| {
            classes.push(match class {
                Class::Unicode(class) => class.iter().map(|it| (it.start(), it.end())).collect(),
                Class::Bytes(class) => {
                    class.iter().map(|it| (it.start().into(), it.end().into())).collect()
                }
            });
            classes.len() as u32 - 1
        })
    }

    fn repeat(&mut self, repetition: &Repetition, next: Pc) -> Result<Pc, Stop> {
        let Repetition { min, max, greedy, sub } = repetition;
        let optional = |body| match greedy {
            true => Instruction::Split(body, next),
            false => Instruction::Split(next, body),
        };
        let (mut entry, mut required) = (next, *min);
        if let Some(max) = *max {
            for _ in *min..max {
                let body = self.before(sub, entry)?;
                entry = self.add(optional(body))?;
            }
        } else {
            let again = self.add(Instruction::Match)?;
            let body = self.before(sub, again)?;
            self.program.instructions[again as usize] = optional(body);
            entry = match required {
                1.. => body,
                // As in Go, `x*` is `(x+)?` if `x` can be empty, which keeps the order of preference.
                0 if sub.properties().minimum_len() == Some(0) => self.add(optional(body))?,
                0 => again,
            };
            required = required.saturating_sub(1);
        }
        (0..required).try_fold(entry, |next, _| self.before(sub, next))
    }
}

#[derive(Clone, Copy)]
struct Thread {
    pc: Pc,
    /// Where in the text its match began; or, for a group, the range that it last took.
    start: usize,
    end: usize,
}

pub(super) struct Vm<'p> {
    program: &'p Program,
    /// Those that wait for the next character, the preferred first.
    threads: Vec<Thread>,
    spare: Vec<Thread>,
    /// The last round in which each instruction was reached.
    reached: Vec<u32>,
    round: u32,
    pending: Vec<Thread>,
}

impl<'p> Vm<'p> {
    pub fn new(program: &'p Program, meter: &Meter<'_>) -> Result<Self, Stop> {
        let length = program.instructions.len();
        meter.spend(length as u64 / 4)?;
        meter.afford(length * size_of::<(u32, Thread)>())?;
        let (threads, spare, pending) = Default::default();
        Ok(Self { program, threads, spare, reached: vec![0; length], round: 0, pending })
    }

    pub fn search(
        &mut self,
        text: &str,
        mut at: usize,
        goal: Goal,
        meter: &Meter<'_>,
    ) -> Result<Option<Range<usize>>, Stop> {
        let (program, mut found) = (self.program, None);
        self.threads.clear();
        self.round += 1;
        loop {
            if found.is_none() && (at == 0 || !program.is_anchored) {
                self.add(Thread { pc: program.start, start: at, end: at }, text, at, goal, meter)?;
            } else if self.threads.is_empty() {
                return Ok(found);
            }
            let character = text[at..].chars().next();
            let after = at + character.map_or(0, char::len_utf8);
            let mut current = std::mem::replace(&mut self.threads, std::mem::take(&mut self.spare));
            self.round += 1;
            for Thread { pc, start, end } in current.drain(..) {
                let pc = match (program.instructions[pc as usize], character) {
                    (Instruction::Match, _) if goal == Goal::AnyMatch => {
                        return Ok(Some(start..at));
                    }
                    (Instruction::Match, _) => {
                        // The threads after it are less preferred.
                        found = Some(start..if goal == Goal::Leftmost { at } else { end });
                        break;
                    }
                    (Instruction::Char(wanted, next), Some(it)) if it == wanted => next,
                    (Instruction::Class(class, next), Some(it)) if program.class_has(class, it) => {
                        next
                    }
                    _ => continue,
                };
                self.add(Thread { pc, start, end }, text, after, goal, meter)?;
            }
            self.spare = current;
            if character.is_none() {
                return Ok(found);
            }
            at = after;
        }
    }

    /// Adds a thread for each instruction that `thread` reaches without reading.
    #[inline]
    fn add(
        &mut self,
        thread: Thread,
        text: &str,
        at: usize,
        goal: Goal,
        meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        let mut visit = Some(thread);
        while let Some(thread) = visit.take().or_else(|| self.pending.pop()) {
            meter.spend(2)?;
            if std::mem::replace(&mut self.reached[thread.pc as usize], self.round) == self.round {
                continue;
            }
            visit = match self.program.instructions[thread.pc as usize] {
                Instruction::Split(first, second) => {
                    self.pending.push(Thread { pc: second, ..thread });
                    Some(Thread { pc: first, ..thread })
                }
                Instruction::Look(look, pc) => {
                    holds(look, text.as_bytes(), at).then_some(Thread { pc, ..thread })
                }
                Instruction::Open(group, pc) if goal == Goal::Group(group) => {
                    Some(Thread { pc, start: at, ..thread })
                }
                Instruction::Close(group, pc) if goal == Goal::Group(group) => {
                    Some(Thread { pc, end: at, ..thread })
                }
                Instruction::Open(_, pc) | Instruction::Close(_, pc) => {
                    Some(Thread { pc, ..thread })
                }
                Instruction::Char(..) | Instruction::Class(..) | Instruction::Match => {
                    self.threads.push(thread);
                    None
                }
            };
        }
        Ok(())
    }
}

fn holds(look: Look, text: &[u8], at: usize) -> bool {
    let (before, after) = (text[..at].last(), text.get(at));
    let is_word =
        |byte: Option<&u8>| byte.is_some_and(|&it| it == b'_' || it.is_ascii_alphanumeric());
    match look {
        Look::Start => before.is_none(),
        Look::End => after.is_none(),
        Look::StartLF => matches!(before, None | Some(b'\n')),
        Look::EndLF => matches!(after, None | Some(b'\n')),
        Look::WordAscii => is_word(before) != is_word(after),
        Look::WordAsciiNegate => is_word(before) == is_word(after),
        // The parser makes no others.
        _ => false,
    }
}
