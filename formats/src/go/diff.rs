//! The unified diff that Kubernetes puts in some messages. It pairs lines as Python's difflib
//! does: the longest run that the two texts share, and then the same on either side of it.

use std::collections::HashMap;
use std::fmt::Write;
use std::ops::Range;

use kcel_value::{Meter, Stop, work};

/// Unchanged lines on either side of a change.
const CONTEXT: usize = 3;

/// Lines of the old text, and those of the new that take their place.
type Change = (Range<usize>, Range<usize>);

/// From this many lines on, one that makes up over a hundredth of the new text starts no run.
const LONG_TEXT: usize = 200;

struct Matcher<'m, 'a> {
    old: &'m [&'m str],
    new: &'m [&'m str],
    /// For each line of the old text, where the new one has it.
    columns: Vec<&'m [usize]>,
    meter: &'m Meter<'a>,
}

impl Matcher<'_, '_> {
    /// The start in each text and the length of the first of the longest runs that these parts share.
    fn longest_run(&self, (left, right): &Change) -> Result<(usize, usize, usize), Stop> {
        let (mut row, mut column, mut length) = (left.start, right.start, 0);
        // The runs that end in the row above, by their last column.
        let mut above: Vec<(usize, usize)> = Vec::new();
        for at in left.clone() {
            self.meter.spend(1 + self.columns[at].len() as u64)?;
            let ends = self.columns[at].iter().filter(|end| right.contains(end)).map(|&end| {
                let earlier = above.binary_search_by_key(&end, |(before, _)| before + 1);
                (end, 1 + earlier.map_or(0, |position| above[position].1))
            });
            above = ends.collect();
            for &(end, found) in &above {
                if found > length {
                    (row, column, length) = (at + 1 - found, end + 1 - found, found);
                }
            }
        }
        let is_shared = |row: usize, column: usize| {
            left.contains(&row) && right.contains(&column) && self.old[row] == self.new[column]
        };
        while row > 0 && column > 0 && is_shared(row - 1, column - 1) {
            (row, column, length) = (row - 1, column - 1, length + 1);
        }
        while is_shared(row + length, column + length) {
            length += 1;
        }
        Ok((row, column, length))
    }
}

fn changes(old: &[&str], new: &[&str], meter: &Meter<'_>) -> Result<Vec<Change>, Stop> {
    let mut places = HashMap::<&str, Vec<usize>>::new();
    new.iter().enumerate().for_each(|(column, line)| places.entry(line).or_default().push(column));
    places.retain(|_, columns| new.len() < LONG_TEXT || columns.len() <= new.len() / 100 + 1);
    let columns = old.iter().map(|line| places.get(line).map_or(&[][..], Vec::as_slice)).collect();
    let matcher = Matcher { old, new, columns, meter };

    let (mut found, mut waiting) = (Vec::new(), vec![(0..old.len(), 0..new.len())]);
    while let Some(parts) = waiting.pop() {
        match (matcher.longest_run(&parts)?, parts) {
            ((.., 0), (left, right)) if left.is_empty() && right.is_empty() => {}
            ((.., 0), change) => found.push(change),
            ((row, column, length), (left, right)) => {
                waiting.push((row + length..left.end, column + length..right.end));
                waiting.push((left.start..row, right.start..column));
            }
        }
    }
    Ok(found)
}

pub fn unified_diff(old: &str, new: &str, meter: &Meter<'_>) -> Result<String, Stop> {
    meter.spend(work::of_bytes(old.len() + new.len()))?;
    let [old, new] = [old, new].map(|text| text.split('\n').collect::<Vec<_>>());
    let span = |start: usize, end: usize| match end - start {
        0 => format!("{start},0"),
        1 => format!("{end}"),
        length => format!("{},{length}", start + 1),
    };
    let mut out = String::new();
    for hunk in
        changes(&old, &new, meter)?.chunk_by(|one, next| next.0.start - one.0.end <= 2 * CONTEXT)
    {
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
    Ok(out)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unified(old: &str, new: &str) -> String {
        unified_diff(old, new, &Meter::unlimited()).unwrap()
    }

    #[test]
    fn in_a_long_text_a_frequent_line_starts_no_run() {
        let rest: String = (0..200).map(|line| format!("\n{line}")).collect();
        let diff = |rest: &str| {
            unified(&format!("a\n}}\n}}\n}}\n}}\nb{rest}"), &format!("c\n}}\n}}\n}}\n}}\nd{rest}"))
        };
        assert_eq!((diff("").matches("-}").count(), diff(&rest).matches("-}").count()), (0, 4));
    }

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
