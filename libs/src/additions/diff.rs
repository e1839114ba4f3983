//! The unified diff that Kubernetes puts in some messages. It pairs lines as Python's difflib
//! does: the longest run that the two texts share, and then the same on either side of it.

use std::fmt::Write;
use std::ops::Range;

use kcel_checker::{Bounds, Estimate};
use kcel_runtime::{Availability, Charge, Cost, Library, Overload};
use kcel_value::Type;

/// Unchanged lines on either side of a change.
const CONTEXT: usize = 3;

/// Lines of the old text, and those of the new that take their place.
type Change = (Range<usize>, Range<usize>);

/// The start in each text and the length of the first of their longest shared runs.
fn longest_run(old: &[&str], new: &[&str]) -> (usize, usize, usize) {
    let (mut best, mut lengths) = ((0, 0, 0), vec![0; new.len()]);
    for (row, line) in old.iter().enumerate() {
        let mut diagonal = 0;
        for (column, (other, length)) in new.iter().zip(&mut lengths).enumerate() {
            diagonal = std::mem::replace(length, if line == other { diagonal + 1 } else { 0 });
            if *length > best.2 {
                best = (row + 1 - *length, column + 1 - *length, *length);
            }
        }
    }
    best
}

fn changes(old: &[&str], new: &[&str]) -> Vec<Change> {
    let (mut found, mut waiting) = (Vec::new(), vec![(0..old.len(), 0..new.len())]);
    while let Some((left, right)) = waiting.pop() {
        match longest_run(&old[left.clone()], &new[right.clone()]) {
            (.., 0) if left.is_empty() && right.is_empty() => {}
            (.., 0) => found.push((left, right)),
            (row, column, length) => {
                let (row, column) = (left.start + row, right.start + column);
                waiting.push((row + length..left.end, column + length..right.end));
                waiting.push((left.start..row, right.start..column));
            }
        }
    }
    found
}

fn unified(old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(|text| text.split('\n').collect::<Vec<_>>());
    let span = |start: usize, end: usize| match end - start {
        0 => format!("{start},0"),
        1 => format!("{end}"),
        length => format!("{},{length}", start + 1),
    };
    let mut out = String::new();
    for hunk in changes(&old, &new).chunk_by(|one, next| next.0.start - one.0.end <= 2 * CONTEXT) {
        let (first, last) = (&hunk[0], &hunk[hunk.len() - 1]);
        let (before, after) = (first.0.start.min(CONTEXT), (old.len() - last.0.end).min(CONTEXT));
        let mut shared = first.0.start - before;
        let spans =
            [span(shared, last.0.end + after), span(first.1.start - before, last.1.end + after)];
        _ = writeln!(out, "@@ -{} +{} @@", spans[0], spans[1]);
        let mut write =
            |sign, lines: &[&str]| lines.iter().for_each(|line| _ = writeln!(out, "{sign}{line}"));
        for (removed, added) in hunk {
            write(' ', &old[shared..removed.start]);
            write('-', &old[removed.clone()]);
            write('+', &new[added.clone()]);
            shared = removed.end;
        }
        write(' ', &old[shared..shared + after]);
    }
    out
}

/// Each line of one text may meet all of the other, once for each run that is found.
fn work(lines: [u64; 2], bytes: u64) -> u64 {
    let fewer = lines[0].min(lines[1]);
    (bytes.saturating_mul(fewer.saturating_mul(fewer)) / 1000).saturating_add(bytes / 10 + 1)
}

pub(super) fn library() -> Library {
    let charge = Charge::of_arguments(|args| {
        let texts = [args[0], args[1]].map(|text| text.as_str().unwrap_or_default());
        work(
            texts.map(|text| text.split('\n').count() as u64),
            args[0].cost_size() + args[1].cost_size(),
        )
    });
    let cost = Cost::new(charge, |operands| {
        let sizes = [operands[0].size().max, operands[1].size().max];
        let total = sizes[0].saturating_add(sizes[1]);
        let most = work(sizes.map(|size| size.saturating_add(1)), total);
        Estimate::sized(
            Bounds::up_to(most),
            Bounds::up_to(total.saturating_add(2).saturating_mul(32)),
        )
    });
    let diff = Overload::global(
        "strings.diff",
        "strings_diff",
        [Type::String, Type::String],
        Type::String,
    );
    Library::new("Differences", Availability::Addition)
        .doc("For messages about what an update changes.")
        .with([diff
            .run(|call| {
                let text = unified(call.string(0)?, call.string(1)?);
                call.new_string(&text)
            })
            .cost(cost)
            .doc(
                "The unified diff from the first text to the second, or `''` if they are the same.",
            )
            .example(r"strings.diff('a\nb', 'a\nc')", r"'@@ -1,2 +1,2 @@\n a\n-b\n+c\n'")])
}

#[cfg(test)]
mod tests {
    use super::unified;

    #[test]
    fn distant_changes_get_hunks_of_their_own() {
        let diff = |old: &str, new: &str| {
            unified(&old.replace(' ', "\n"), &new.replace(' ', "\n")).replace('\n', "|")
        };
        assert_eq!(diff("a b", "a b"), "");
        assert_eq!(diff("a", "b a"), "@@ -1 +1,2 @@|+b| a|");
        assert_eq!(
            diff("x 1 2 3 4 5 6 y", "1 2 3 4 5 6"),
            "@@ -1,8 +1,6 @@|-x| 1| 2| 3| 4| 5| 6|-y|"
        );
        assert_eq!(
            diff("x 1 2 3 4 5 6 7", "1 2 3 4 5 6 7 y"),
            "@@ -1,4 +1,3 @@|-x| 1| 2| 3|@@ -6,3 +5,4 @@| 5| 6| 7|+y|"
        );
    }
}
