//! Relative URLs, and the parts of a URL that Kubernetes' library does not give.

use kcel_runtime::{Availability, Library, Overload};
use kcel_value::{Release, Type};

use super::reading::{fault, price};
use crate::cost::ResultSize;
use crate::kubernetes::url::{URL_TYPE, getter, url_argument, url_value};
use crate::net::url::Url;

pub(super) fn library(release: Release) -> Library {
    let maybe_text = || Type::optional(Type::String);
    Library::new("More of URLs", Availability::Addition)
        .doc("Any URL that Go's `url.Parse` reads, relative ones too.")
        .with([
            Overload::global("url.validate", "url_validate", [Type::String], maybe_text())
                .run(move |call| {
                    let parsed = Url::parse_reference(call.string(0)?, release);
                    fault(call, parsed.err())
                })
                .cost(price(1))
                .doc("Why the string is no URL; none if it is one.")
                .example("url.validate(':a').value()", r#"'parse ":a": missing protocol scheme'"#),
            Overload::global("url.reference", "url_reference", [Type::String], URL_TYPE)
                .run(move |call| {
                    let parsed = Url::parse_reference(call.string(0)?, release);
                    let url = parsed.map_err(|error| call.fail(error))?;
                    url_value(call, url)
                })
                .cost(price(1).result_like(0))
                .doc("Parses a URL that may be relative or empty.")
                .example("url.reference('../a').getPath()", "'../a'"),
            Overload::member("getUserInfo", "url_get_user_info", [URL_TYPE], maybe_text())
                .run(|call| {
                    let user = url_argument(call)?.user_info();
                    let user = user.map(|user| call.new_string(&user)).transpose()?;
                    Ok(call.arena().optional(user))
                })
                .doc("What stands before the host's `@`, if there is one.")
                .example("url('https://me:pw@example.com').getUserInfo().value()", "'me:pw'"),
            getter("getPath", "url_get_path", |url| url.path())
                .doc("The path, decoded.")
                .example("url('/a%20b').getPath()", "'/a b'"),
            getter("getRawQuery", "url_get_raw_query", |url| url.raw_query().into())
                .doc("The query as it was written, or `''`.")
                .example("url('/?a=%20&b').getRawQuery()", "'a=%20&b'"),
            getter("getFragment", "url_get_fragment", |url| url.fragment())
                .doc("What follows the `#`, decoded, or `''`.")
                .example("url('/#a%20b').getFragment()", "'a b'"),
        ])
}
