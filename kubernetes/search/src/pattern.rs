//! Texts that a pattern is likely to match. Assertions such as `\b` are passed over.

use fastrand::Rng;
use regex_syntax::hir::{Class, ClassUnicode, Hir, HirKind};

/// Counts inside one another can ask for more than any object holds.
const MAX_BYTES: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Manner {
    /// Short, and of the commonest characters.
    Plain,
    Random,
    /// Repetitions go on until the text has about this many bytes.
    Stretched(usize),
}

pub(crate) fn sample(tree: &Hir, manner: Manner, rng: &mut Rng) -> String {
    let mut text = String::new();
    write(tree, manner, rng, &mut text);
    text
}

fn write(tree: &Hir, manner: Manner, rng: &mut Rng, text: &mut String) {
    match tree.kind() {
        HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => {}
        HirKind::Literal(literal) => text.push_str(&String::from_utf8_lossy(&literal.0)),
        HirKind::Class(Class::Unicode(class)) => text.extend(character(class, manner, rng)),
        HirKind::Capture(group) => write(&group.sub, manner, rng, text),
        HirKind::Concat(parts) => parts.iter().for_each(|part| write(part, manner, rng, text)),
        HirKind::Alternation(choices) => {
            let shortest = || {
                let length = |choice: &&Hir| choice.properties().minimum_len();
                choices
                    .iter()
                    .min_by_key(|choice| length(choice).filter(|&it| it > 0).unwrap_or(99))
            };
            let choice = if manner == Manner::Plain { shortest() } else { rng.choice(choices) };
            choice.into_iter().for_each(|choice| write(choice, manner, rng, text));
        }
        HirKind::Repetition(repetition) => {
            let (least, most) = (repetition.min, repetition.max.unwrap_or(u32::MAX));
            let (count, length) = match manner {
                Manner::Plain => (least, 0),
                Manner::Stretched(length) if rng.u8(..4) > 0 => (least, length),
                _ if most <= 64 && rng.u8(..6) == 0 => (most, 0),
                _ => (least + rng.choice([0, 0, 1, 1, 2, 3]).unwrap_or(0), 0),
            };
            for round in 0..most.min(count.max(length as u32)) {
                if text.len() > MAX_BYTES || round >= count && text.len() >= length {
                    break;
                }
                write(&repetition.sub, manner, rng, text);
            }
        }
    }
}

fn character(class: &ClassUnicode, manner: Manner, rng: &mut Rng) -> Option<char> {
    let ranges = class.ranges();
    let has = |c: &char| ranges.iter().any(|range| (range.start()..=range.end()).contains(c));
    let common = ['a', '1', 'A'].into_iter().find(has);
    let printable = ranges.iter().take_while(|range| range.start() <= '~');
    let printable: Vec<_> = printable
        .map(|range| range.start().max(' ')..=range.end().min('~'))
        .filter(|range| !range.is_empty())
        .collect();
    let usual = match manner {
        Manner::Plain => common.or(printable.first().map(|range| *range.start())),
        Manner::Stretched(_) if common.is_some() => common,
        _ if rng.u8(..3) == 0 && common.is_some() => common,
        _ if rng.u8(..40) == 0 => rng.choice(['é', '\n', '\t']).filter(has).or(common),
        _ => rng.choice(printable).map(|range| rng.char(range)),
    };
    usual.or_else(|| rng.choice(ranges).map(|range| range.start()))
}
