//! Kubernetes' URL library.

use std::borrow::Cow;

use kcel_checker::Bounds;
use kcel_runtime::{Availability, Call, Cost, Failed, Library, Outcome, Overload};
use kcel_value::{Opaque, OpaqueClass, Release, Type, Value, ValueSet};

use super::opaque::{Span, argument, string};
use crate::cost::{self, ResultSize};
use crate::net::url::{Components, Url, check_request_uri};

pub(crate) const URL_TYPE: Type = Type::Opaque(URL.name);
const SIZE_ESTIMATED_SINCE: Release = Release::v1(32);
/// From this release a part of a URL has a bound too.
const PARTS_ESTIMATED_SINCE: Release = Release::v1(38);

/// The data is where each part lies; `parts` is the text.
static URL: OpaqueClass = OpaqueClass {
    name: "kubernetes.URL",
    go_type: None,
    native_go_type: Some("*url.URL"),
    equal: |url, other| Some(text(url) == text(other.as_opaque_of(url.class)?)),
    hash: |url, state| state.write(text(url).as_bytes()),
    text,
    size: None,
};

fn read<'a>(opaque: &Opaque<'a>) -> Option<Url<'a>> {
    let text = opaque.parts.as_str()?;
    Some(opaque.data::<Components<Span>>()?.map(|span| span.within(text)))
}

fn text(opaque: &Opaque<'_>) -> String {
    read(opaque).unwrap_or_default().to_string()
}

fn parse<'a>(call: &mut Call<'_, 'a>, release: Release) -> Outcome<'a> {
    let text = call.string(0)?;
    let url = Url::parse(text, release).map_err(|error| {
        call.fail(format_args!("URL parse error during conversion from string: {error}"))
    })?;
    url_value(call, url)
}

/// The value of a URL that was read from the first argument.
pub(crate) fn url_value<'a>(call: &mut Call<'_, 'a>, url: Url<'a>) -> Outcome<'a> {
    let text = call.string(0)?;
    Ok(call.arena().opaque(&URL, url.map(|part| Span::of(part, text)), call.arg(0)))
}

/// The receiver.
pub(crate) fn url_argument<'a>(call: &mut Call<'_, 'a>) -> Result<Url<'a>, Failed> {
    argument(call, 0, read)
}

fn query<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let arena = call.arena();
    let (mut keys, mut lists) = (ValueSet::new(arena), arena.vec(0));
    for (key, value) in url_argument(call)?.query() {
        call.reserve_values(4)?;
        let place = keys.insert(string(call, key)?).unwrap_or_else(|| {
            lists.push(arena.vec(1));
            lists.len() - 1
        });
        lists[place].push(string(call, value)?);
    }
    let lists = lists.into_iter().map(|values| Value::list(values.into_bump_slice()));
    Ok(arena.map(keys.items().iter().copied().zip(lists)))
}

pub(crate) fn getter(
    function: &str,
    id: &str,
    part: for<'a> fn(&Url<'a>) -> Cow<'a, str>,
) -> Overload {
    Overload::member(function, id, [URL_TYPE], Type::String).run(move |call| {
        let url = url_argument(call)?;
        string(call, part(&url))
    })
}

pub(super) fn library(release: Release) -> Library {
    let parsing = if release >= SIZE_ESTIMATED_SINCE {
        cost::reading(0).result_like(0)
    } else {
        cost::reading(0)
    };
    // An escape makes three characters of one.
    let [part, escaped] = [1, 3].map(|growth| match release >= PARTS_ESTIMATED_SINCE {
        true => cost::fixed(1)
            .result_size(move |url| cost::size_bounds(url, 0) * Bounds::new(1, growth)),
        false => Cost::default(),
    });
    let query_type = Type::map(Type::String, Type::list(Type::String));
    Library::new("URLs", Availability::Always)
        .doc("Absolute URLs and absolute paths, as Go's `net/url` reads them.")
        .with([
            Overload::global("url", "string_to_url", [Type::String], URL_TYPE)
                .run(move |call| parse(call, release))
                .cost(parsing.by_name())
                .doc("Parses a URL.")
                .example("url('HTTPS://example.com/a b')", "url('https://example.com/a%20b')"),
            Overload::global("isURL", "is_url_string", [Type::String], Type::Bool)
                .run(move |call| {
                    Ok(Value::bool(check_request_uri(call.string(0)?, release).is_ok()))
                })
                .doc("Whether the string is an absolute URL or an absolute path.")
                .example("isURL('../relative')", "false"),
            getter("getScheme", "url_get_scheme", |url| url.scheme())
                .cost(part.clone())
                .doc("The scheme in lower case, or `''`.")
                .example("url('https://example.com/').getScheme()", "'https'"),
            getter("getHost", "url_get_host", |url| url.host())
                .cost(part.clone())
                .doc("The host with its port.")
                .example("url('https://[::1]:80/').getHost()", "'[::1]:80'"),
            getter("getHostname", "url_get_hostname", |url| url.hostname())
                .cost(part.clone())
                .doc("The host without its port or brackets.")
                .example("url('https://[::1]:80/').getHostname()", "'::1'"),
            getter("getPort", "url_get_port", |url| url.port().into())
                .cost(part.clone())
                .doc("The port, or `''`.")
                .example("url('https://example.com:8443/').getPort()", "'8443'"),
            getter("getEscapedPath", "url_get_escaped_path", |url| url.escaped_path())
                .cost(escaped)
                .doc("The path, percent-encoded.")
                .example("url('https://example.com/a b').getEscapedPath()", "'/a%20b'"),
            Overload::member("getQuery", "url_get_query", [URL_TYPE], query_type)
                .run(query)
                .cost(part)
                .doc("The decoded values of each query parameter.")
                .example("url('/?a=1&a=2&b').getQuery()", "{'a': ['1', '2'], 'b': ['']}"),
        ])
}
