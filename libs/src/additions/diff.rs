//! `strings.diff`.

use kcel_checker::{Bounds, Estimate};
use kcel_runtime::{Availability, Charge, Cost, Library, Overload};
use kcel_value::Type;

use crate::go::unified_diff;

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
                let (old, new) = (call.string(0)?, call.string(1)?);
                let text = call.metered(|meter| unified_diff(old, new, meter))?;
                call.new_string(&text)
            })
            .cost(cost)
            .doc(
                "The unified diff from the first text to the second, or `''` if they are the same.",
            )
            .example(r"strings.diff('a\nb', 'a\nc')", r"'@@ -1,2 +1,2 @@\n a\n-b\n+c\n'")])
}
