//! Go's pattern syntax to regex-syntax's tree. Groups are kept on a stack of our own, so nesting
//! costs no call depth. Few searches read captures, so the tree has them only on request.

use kcel_value::Meter;
use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::character::complete::{char, digit1};
use nom::combinator::opt;
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser as _};
use regex_syntax::hir::{Capture, Class, ClassUnicode, Dot, Hir, Look, Repetition};

use super::class;
use super::error::{CompileError, ErrorKind, PatternError};
use super::escape::{code_point, eat, next_char};

/// Go's limit on a count, and on the product of counts inside one another.
const MAX_COUNT: u32 = 1000;
const MAX_HEIGHT: u32 = 1000;
/// regex-automata compiles by recursion, so the levels that reach it have a lower limit than Go's.
const MAX_DEPTH: u32 = 100;
/// Go's limit in instructions. It counts a class as one; each takes memory in our tree, so we count
/// each range outside ASCII, and refuse some thousands of `\pL` that Go would take.
const MAX_SIZE: u64 = (128 << 20) / BYTES_PER_INSTRUCTION;
const BYTES_PER_INSTRUCTION: u64 = 40;

/// Three bytes, `\pL`, make a class of hundreds of ranges.
const PARSE_STEPS_PER_BYTE: u64 = 500;
/// The most that a byte of a pattern takes in the tree, but for the ranges of a class.
pub(super) const BYTES_PER_NODE: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Captures {
    Dropped,
    Kept,
}

pub(super) struct Parsed {
    pub hir: Hir,
    /// Roughly the number of instructions, with repetitions written out.
    pub size: u64,
    /// The number of capturing groups.
    pub groups: u32,
}

pub(super) fn parse(
    pattern: &str,
    captures: Captures,
    meter: &Meter<'_>,
) -> Result<Parsed, CompileError> {
    meter.spend(PARSE_STEPS_PER_BYTE * pattern.len() as u64)?;
    meter.hold(BYTES_PER_NODE * pattern.len())?;
    let mut parser = Parser {
        pattern,
        rest: pattern,
        flags: Flags::default(),
        group: Group::default(),
        enclosing: Vec::new(),
        atoms_size: 0,
        captures,
        groups: 0,
        meter,
    };
    while !parser.rest.is_empty() {
        meter.check()?;
        parser.item()?;
    }
    let root = parser.within_limits(parser.group.measure())?;
    if !parser.enclosing.is_empty() {
        return Err(ErrorKind::UnclosedGroup.at(pattern).into());
    }
    Ok(Parsed { hir: parser.group.into_hir(), size: root.size, groups: parser.groups })
}

#[derive(Clone, Copy, Default)]
struct Flags {
    fold_case: bool,
    multi_line: bool,
    dot_takes_newline: bool,
    lazy: bool,
}

/// What the limits need to know of a subtree.
#[derive(Clone, Copy)]
struct Measure {
    /// The levels of Go's tree, where a capture is one.
    height: u32,
    /// The levels of ours.
    depth: u32,
    size: u64,
    /// The largest product of nested counts.
    copies: u32,
}

impl Measure {
    const LEAF: Self = Self { height: 1, depth: 1, size: 1, copies: 1 };

    /// The measure of a sequence or a choice, which has `joint` instructions between its parts.
    fn of_all(parts: impl ExactSizeIterator<Item = Self>, joint: u64) -> Self {
        let levels = u32::from(parts.len() > 1);
        let all = parts.reduce(|all, part| Self {
            height: all.height.max(part.height),
            depth: all.depth.max(part.depth),
            size: all.size + part.size + joint,
            copies: all.copies.max(part.copies),
        });
        all.map_or(Self::LEAF, |all| Self {
            height: all.height + levels,
            depth: all.depth + levels,
            ..all
        })
    }
}

type Sequence = Vec<(Hir, Measure)>;

#[derive(Default)]
struct Group {
    /// From one, if it captures.
    number: Option<u32>,
    outer_flags: Flags,
    earlier_branches: Vec<Sequence>,
    branch: Sequence,
}

impl Group {
    fn measure(&self) -> Measure {
        let branches = self.earlier_branches.iter().chain([&self.branch]);
        let branches: Vec<_> =
            branches.map(|items| Measure::of_all(items.iter().map(|item| item.1), 0)).collect();
        let inner = Measure::of_all(branches.into_iter(), 1);
        match self.number.is_some() {
            true => Measure { height: inner.height + 1, size: inner.size + 2, ..inner },
            false => inner,
        }
    }

    fn into_hir(self) -> Hir {
        let branches = self.earlier_branches.into_iter().chain([self.branch]);
        let concat = |items: Sequence| Hir::concat(items.into_iter().map(|item| item.0).collect());
        Hir::alternation(branches.map(concat).collect())
    }
}

#[derive(Clone, Copy)]
struct Count {
    min: u32,
    max: Option<u32>,
}

/// A repetition operator, without its `?`. Braces that do not fit this are plain text.
fn count(input: &str) -> IResult<&str, Count, ()> {
    let number = || alt((tag("0"), digit1)).map(|digits: &str| digits.parse().unwrap_or(u32::MAX));
    let bounds = (number(), opt(preceded(char(','), opt(number()))));
    alt((
        char('*').map(|_| Count { min: 0, max: None }),
        char('+').map(|_| Count { min: 1, max: None }),
        char('?').map(|_| Count { min: 0, max: Some(1) }),
        delimited(char('{'), bounds, char('}'))
            .map(|(min, max)| Count { min, max: max.unwrap_or(Some(min)) }),
    ))
    .parse(input)
}

struct Parser<'p> {
    pattern: &'p str,
    rest: &'p str,
    flags: Flags,
    group: Group,
    enclosing: Vec<Group>,
    /// Bounds the memory held before any group closes.
    atoms_size: u64,
    captures: Captures,
    groups: u32,
    meter: &'p Meter<'p>,
}

impl Parser<'_> {
    fn item(&mut self) -> Result<(), CompileError> {
        if let Ok((after, count)) = count(self.rest) {
            return Ok(self.repeat(count, after)?);
        }
        let Flags { fold_case, multi_line, dot_takes_newline, .. } = self.flags;
        let fold = fold_case.then_some(self.meter);
        let look = |line, text| Hir::look(if multi_line { line } else { text });
        let (width, hir) = match self.rest.as_bytes() {
            [b'(', ..] => return Ok(self.open_group()?),
            [b')', ..] => return Ok(self.close_group()?),
            [b'|', ..] => {
                self.rest = &self.rest[1..];
                self.group.earlier_branches.push(std::mem::take(&mut self.group.branch));
                return Ok(());
            }
            [b'[', ..] => {
                let class = class::bracketed(&mut self.rest, fold, self.meter)?;
                return self.push_class(class);
            }
            [b'\\', b'Q', ..] => {
                let quoted = &self.rest[2..];
                let text;
                (text, self.rest) = quoted.split_once("\\E").unwrap_or((quoted, ""));
                return text.chars().try_for_each(|literal| self.push_literal(literal.into()));
            }
            [b'^', ..] => (1, look(Look::StartLF, Look::Start)),
            [b'$', ..] => (1, look(Look::EndLF, Look::End)),
            [b'.', ..] if dot_takes_newline => (1, Hir::dot(Dot::AnyChar)),
            [b'.', ..] => (1, Hir::dot(Dot::AnyCharExceptLF)),
            [b'\\', b'A', ..] => (2, Hir::look(Look::Start)),
            [b'\\', b'z', ..] => (2, Hir::look(Look::End)),
            [b'\\', b'b', ..] => (2, Hir::look(Look::WordAscii)),
            [b'\\', b'B', ..] => (2, Hir::look(Look::WordAsciiNegate)),
            _ => {
                if let Some(class) = class::escaped(&mut self.rest, fold)? {
                    return self.push_class(class);
                }
                let literal = code_point(&mut self.rest)?;
                return self.push_literal(literal);
            }
        };
        self.rest = &self.rest[width..];
        self.push_atom(hir, 1)
    }

    fn push_literal(&mut self, code: u32) -> Result<(), CompileError> {
        let mut class = ClassUnicode::new(class::range(code, code));
        if self.flags.fold_case {
            class::fold_case(&mut class, self.meter);
        }
        self.push_class(class)
    }

    fn push_class(&mut self, class: ClassUnicode) -> Result<(), CompileError> {
        let wide_ranges = class.iter().filter(|range| !range.end().is_ascii()).count();
        self.push_atom(Hir::class(Class::Unicode(class)), wide_ranges.max(1) as u64)
    }

    fn push_atom(&mut self, hir: Hir, size: u64) -> Result<(), CompileError> {
        self.atoms_size += size;
        self.meter.spend(size)?;
        self.meter.hold(size as usize * size_of::<[char; 2]>())?;
        self.within_limits(Measure { size: self.atoms_size, ..Measure::LEAF })?;
        self.group.branch.push((hir, Measure { size, ..Measure::LEAF }));
        Ok(())
    }

    fn within_limits(&self, measure: Measure) -> Result<Measure, PatternError> {
        if measure.size > MAX_SIZE {
            Err(ErrorKind::TooLarge.at(self.pattern))
        } else if measure.height > MAX_HEIGHT || measure.depth > MAX_DEPTH {
            Err(ErrorKind::TooDeep.at(self.pattern))
        } else {
            Ok(measure)
        }
    }

    /// Takes the operator that ends at `after`, with its `?`, and tells whether it had one.
    fn take_operator(&mut self, count: Count, after: &str) -> Result<bool, PatternError> {
        let largest = count.max.unwrap_or(count.min);
        if largest > MAX_COUNT || largest < count.min {
            return Err(ErrorKind::RepeatCount.between(self.rest, after));
        }
        self.rest = &self.rest[self.rest.len() - after.len()..];
        Ok(eat(&mut self.rest, "?"))
    }

    fn repeat(&mut self, Count { min, max }: Count, after: &str) -> Result<(), PatternError> {
        let start = self.rest;
        let greedy = self.take_operator(Count { min, max }, after)? == self.flags.lazy;
        let Some((sub, inner)) = self.group.branch.pop() else {
            return Err(ErrorKind::NothingToRepeat.between(start, self.rest));
        };
        let (size, copies) = match max {
            Some(0) => (1, 1),
            Some(max) => (inner.size * u64::from(max) + u64::from(max - min), inner.copies * max),
            None if min == 0 => (inner.size + 2, inner.copies),
            None => (inner.size * u64::from(min) + 1, inner.copies * min),
        };
        let measure = self.within_limits(Measure {
            height: inner.height + 1,
            depth: inner.depth + 1,
            size,
            copies,
        })?;
        if copies > MAX_COUNT {
            return Err(ErrorKind::RepeatCount.between(start, self.rest));
        }
        if let Ok((after, second)) = count(self.rest) {
            self.take_operator(second, after)?;
            return Err(ErrorKind::NestedRepeat.between(start, self.rest));
        }
        let hir = Hir::repetition(Repetition { min, max, greedy, sub: Box::new(sub) });
        self.group.branch.push((hir, measure));
        Ok(())
    }

    fn open_group(&mut self) -> Result<(), PatternError> {
        let (start, outer_flags) = (self.rest, self.flags);
        let name = start.strip_prefix("(?P<").or_else(|| start.strip_prefix("(?<"));
        let mut captures = true;
        if let Some(name_onward) = name.filter(|name_onward| !name_onward.is_empty()) {
            let name;
            (name, self.rest) =
                name_onward.split_once('>').ok_or_else(|| ErrorKind::CaptureName.at(start))?;
            if name.is_empty() || !name.bytes().all(|b| b == b'_' || b.is_ascii_alphanumeric()) {
                return Err(ErrorKind::CaptureName.between(start, self.rest));
            }
        } else if eat(&mut self.rest, "(?") {
            captures = false;
            match self.set_flags() {
                Some(':') => {}
                Some(_) => return Ok(()),
                None => return Err(ErrorKind::PerlSyntax.between(start, self.rest)),
            }
        } else {
            self.rest = &start[1..];
        }
        self.groups += u32::from(captures);
        let opened =
            Group { number: captures.then_some(self.groups), outer_flags, ..Group::default() };
        self.enclosing.push(std::mem::replace(&mut self.group, opened));
        Ok(())
    }

    /// Applies the flags after `(?` and returns the `:` or `)` that ends them.
    fn set_flags(&mut self) -> Option<char> {
        let (mut on, mut previous) = (true, '?');
        loop {
            let letter = next_char(&mut self.rest)?;
            match letter {
                'i' => self.flags.fold_case = on,
                'm' => self.flags.multi_line = on,
                's' => self.flags.dot_takes_newline = on,
                'U' => self.flags.lazy = on,
                '-' if on => on = false,
                ':' | ')' if previous != '-' => return Some(letter),
                _ => return None,
            }
            previous = letter;
        }
    }

    fn close_group(&mut self) -> Result<(), PatternError> {
        self.rest = &self.rest[1..];
        let outer =
            self.enclosing.pop().ok_or_else(|| ErrorKind::UnopenedGroup.at(self.pattern))?;
        let closed = std::mem::replace(&mut self.group, outer);
        self.flags = closed.outer_flags;
        let measure = self.within_limits(closed.measure())?;
        let hir = match closed.number.filter(|_| self.captures == Captures::Kept) {
            Some(index) => {
                Hir::capture(Capture { index, name: None, sub: Box::new(closed.into_hir()) })
            }
            None => closed.into_hir(),
        };
        self.group.branch.push((hir, measure));
        Ok(())
    }
}
