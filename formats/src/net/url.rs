//! URLs as Go's `net/url` reads them, which is far from how a browser does.

use std::borrow::Cow;
use std::fmt;

use kcel_value::Release;
use nom::bytes::complete::take_while;
use nom::character::complete::{char, satisfy};
use nom::combinator::{opt, recognize};
use nom::sequence::terminated;
use nom::{IResult, Parser};

use super::percent::{self, Component, Recoded};
use super::{GO_1_26, ip};
use crate::go::{Quoted, QuotedBytes};

/// `URL.Query` gives nothing at all for more.
const MAX_QUERY_PARAMETERS: usize = 10_000;

/// A valid URL.
pub type Url<'t> = Components<&'t str>;

/// The parts of a URL, still encoded.
#[derive(Clone, Copy, Debug, Default)]
pub struct Components<T> {
    scheme: T,
    /// What follows the scheme if it does not start with a slash, as in `mailto:a@b`.
    opaque: T,
    user: Option<T>,
    host: Option<T>,
    path: T,
    query: Option<T>,
    fragment: T,
}

impl<T> Components<T> {
    pub fn map<U>(self, convert: impl Fn(T) -> U + Copy) -> Components<U> {
        Components {
            scheme: convert(self.scheme),
            opaque: convert(self.opaque),
            user: self.user.map(convert),
            host: self.host.map(convert),
            path: convert(self.path),
            query: self.query.map(convert),
            fragment: convert(self.fragment),
        }
    }
}

/// A text that is not a URL. It displays as Go's error does.
pub struct UrlError<'t> {
    text: &'t str,
    kind: ErrorKind<'t>,
}

enum ErrorKind<'t> {
    Plain(&'static str),
    Encoding(percent::ErrorKind<'t>),
    Port(&'t str),
    Address(String),
}

impl<'t> From<percent::ErrorKind<'t>> for ErrorKind<'t> {
    fn from(kind: percent::ErrorKind<'t>) -> Self {
        Self::Encoding(kind)
    }
}

impl fmt::Display for UrlError<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "parse {}: ", Quoted(self.text))?;
        match &self.kind {
            ErrorKind::Plain(message) => f.write_str(message),
            ErrorKind::Encoding(percent::ErrorKind::Escape(escape)) => {
                write!(f, "invalid URL escape {}", QuotedBytes(escape))
            }
            ErrorKind::Encoding(percent::ErrorKind::HostCharacter(byte)) => {
                write!(f, "invalid character {} in host name", QuotedBytes(&[*byte]))
            }
            ErrorKind::Port(port) => write!(f, "invalid port {} after host", Quoted(port)),
            ErrorKind::Address(error) => write!(f, "invalid host: {error}"),
        }
    }
}

/// `url.ParseRequestURI`, for its verdict: an absolute URL or an absolute path.
pub fn check_request_uri(text: &str, release: Release) -> Result<(), UrlError<'_>> {
    Url::read(text, ParseMode::Request, release).map(drop).map_err(|kind| UrlError { text, kind })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ParseMode {
    /// `#` is an ordinary character, and `//a` is a path.
    Request,
    Reference,
}

fn scheme(input: &str) -> IResult<&str, Option<&str>, ()> {
    let tail = take_while(|c: char| c.is_ascii_alphanumeric() || matches!(c, '+' | '-' | '.'));
    opt(terminated(recognize((satisfy(|c| c.is_ascii_alphabetic()), tail)), char(':'))).parse(input)
}

impl<'t> Url<'t> {
    /// What Kubernetes' `url()` does: the text must pass as a request URI, and is then read again
    /// by `url.Parse`, which knows fragments.
    pub fn parse(text: &'t str, release: Release) -> Result<Self, UrlError<'t>> {
        let url = Self::read(text, ParseMode::Request, release);
        let url = url.map_err(|kind| UrlError { text, kind })?;
        let may_differ = text.contains('#') || text.starts_with("//");
        if may_differ { Self::parse_reference(text, release) } else { Ok(url) }
    }

    /// `url.Parse`, which also takes a relative URL and an empty one.
    pub fn parse_reference(text: &'t str, release: Release) -> Result<Self, UrlError<'t>> {
        let refuse = |text| move |kind| UrlError { text, kind };
        let (main, fragment) = text.split_once('#').unwrap_or((text, ""));
        let url = Self::read(main, ParseMode::Reference, release).map_err(refuse(main))?;
        percent::check(fragment, Component::Fragment).map_err(|kind| refuse(text)(kind.into()))?;
        Ok(Self { fragment, ..url })
    }

    fn read(text: &'t str, mode: ParseMode, release: Release) -> Result<Self, ErrorKind<'t>> {
        match text {
            _ if text.bytes().any(|byte| byte.is_ascii_control()) => {
                return Err(ErrorKind::Plain("net/url: invalid control character in URL"));
            }
            "" if mode == ParseMode::Request => return Err(ErrorKind::Plain("empty url")),
            "*" => return Ok(Self { path: text, ..Self::default() }),
            _ if text.starts_with(':') => return Err(ErrorKind::Plain("missing protocol scheme")),
            _ => {}
        }
        let (rest, scheme) = scheme(text).unwrap_or((text, None));
        let (rest, query) = rest.split_once('?').map_or((rest, None), |(a, b)| (a, Some(b)));
        let mut url = Self { scheme: scheme.unwrap_or_default(), query, ..Self::default() };
        if !rest.starts_with('/') {
            if scheme.is_some() {
                return Ok(Self { opaque: rest, ..url });
            } else if mode == ParseMode::Request {
                return Err(ErrorKind::Plain("invalid URI for request"));
            } else if rest.split('/').next().is_some_and(|segment| segment.contains(':')) {
                return Err(ErrorKind::Plain("first path segment in URL cannot contain colon"));
            }
        }
        url.path = rest;
        if let Some(rest) = rest.strip_prefix("//")
            && (scheme.is_some() || mode == ParseMode::Reference && !rest.starts_with('/'))
        {
            let authority;
            (authority, url.path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            let (user, host) =
                authority.rsplit_once('@').map_or((None, authority), |(a, b)| (Some(a), b));
            url.host = Some(checked_host(host, url.scheme, release)?);
            url.user = user.map(checked_user).transpose()?;
        }
        percent::check(url.path, Component::Path)?;
        Ok(url)
    }

    /// In lower case.
    pub fn scheme(&self) -> Cow<'t, str> {
        match self.scheme.bytes().any(|byte| byte.is_ascii_uppercase()) {
            true => self.scheme.to_ascii_lowercase().into(),
            false => self.scheme.into(),
        }
    }

    /// With its port, and the brackets of an IPv6 address.
    pub fn host(&self) -> Cow<'t, str> {
        percent::decode(self.host.unwrap_or_default(), Component::Host)
    }

    /// Without its port or brackets.
    pub fn hostname(&self) -> Cow<'t, str> {
        let name = self.name_and_port().0;
        let bare = name.strip_prefix('[').and_then(|name| name.strip_suffix(']'));
        percent::decode(bare.unwrap_or(name), Component::Host)
    }

    /// Empty if there is none.
    pub fn port(&self) -> &'t str {
        self.name_and_port().1
    }

    fn name_and_port(&self) -> (&'t str, &'t str) {
        let host = self.host.unwrap_or_default();
        host.rsplit_once(':').filter(|(_, port)| all_digits(port)).unwrap_or((host, ""))
    }

    /// `Userinfo.String`, which encodes the name and the password afresh.
    pub fn user_info(&self) -> Option<String> {
        let halves =
            self.user?.splitn(2, ':').map(|half| Recoded(half, Component::User).to_string());
        Some(halves.collect::<Vec<_>>().join(":"))
    }

    pub fn path(&self) -> Cow<'t, str> {
        percent::decode(self.path, Component::Path)
    }

    pub fn raw_query(&self) -> &'t str {
        self.query.unwrap_or_default()
    }

    pub fn fragment(&self) -> Cow<'t, str> {
        percent::decode(self.fragment, Component::Fragment)
    }

    /// As written if that is a fair encoding, and otherwise encoded afresh.
    pub fn escaped_path(&self) -> Cow<'t, str> {
        escaped(self.path, Component::Path)
    }

    /// The decoded keys and values of the query, without the pairs that Go cannot read.
    pub fn query(&self) -> impl Iterator<Item = (Cow<'t, str>, Cow<'t, str>)> + use<'t> {
        let query = self.query.filter(|query| query.split('&').count() <= MAX_QUERY_PARAMETERS);
        let pairs = query.unwrap_or_default().split('&').filter(|pair| {
            !pair.is_empty()
                && !pair.contains(';')
                && percent::check(pair, Component::Query).is_ok()
        });
        pairs.map(|pair| {
            let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
            (percent::decode(key, Component::Query), percent::decode(value, Component::Query))
        })
    }
}

fn escaped(text: &str, part: Component) -> Cow<'_, str> {
    if part.tolerates(text) { text.into() } else { Recoded(text, part).to_string().into() }
}

fn all_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn check_port(port: &str) -> Result<(), ErrorKind<'_>> {
    let fits = port.is_empty() || port.strip_prefix(':').is_some_and(all_digits);
    if fits { Ok(()) } else { Err(ErrorKind::Port(port)) }
}

fn checked_user(user: &str) -> Result<&str, ErrorKind<'_>> {
    if !user.bytes().all(|byte| Component::User.keeps(byte) || b":!'()*%@".contains(&byte)) {
        return Err(ErrorKind::Plain("net/url: invalid userinfo"));
    }
    user.splitn(2, ':').try_for_each(|half| percent::check(half, Component::User))?;
    Ok(user)
}

/// The servers of earlier releases were built with a Go that takes any text between brackets.
const ADDRESS_READ_SINCE: Release = Release::v1(34);

fn checked_host<'t>(
    host: &'t str,
    scheme: &str,
    release: Release,
) -> Result<&'t str, ErrorKind<'t>> {
    let strict = release >= GO_1_26;
    let reads_address = release >= ADDRESS_READ_SINCE;
    match host.rfind('[').filter(|_| reads_address) {
        None if host.starts_with('[') => bracketed(host).map(|_| host),
        Some(1..) if strict => Err(ErrorKind::Plain("invalid IP-literal")),
        // Go 1.25.5 drops whatever stands before the bracket.
        Some(bracket) => check_ip_literal(&host[bracket..]).map(|()| &host[bracket..]),
        None => {
            let is_web = ["http", "https"].iter().any(|web| web.eq_ignore_ascii_case(scheme));
            let colon = if strict && is_web { host.find(':') } else { host.rfind(':') };
            check_port(&host[colon.unwrap_or(host.len())..])?;
            percent::check(host, Component::Host)?;
            Ok(host)
        }
    }
}

/// What stands between the brackets that `host` starts with.
fn bracketed(host: &str) -> Result<&str, ErrorKind<'_>> {
    let (literal, port) =
        host[1..].rsplit_once(']').ok_or(ErrorKind::Plain("missing ']' in host"))?;
    check_port(port)?;
    let (address, zone) = literal.split_at(literal.find("%25").unwrap_or(literal.len()));
    percent::check(address, Component::Host)?;
    percent::check(zone, Component::Zone)?;
    Ok(literal)
}

fn check_ip_literal(host: &str) -> Result<(), ErrorKind<'_>> {
    let literal = bracketed(host)?;
    match ip::parse_address(&percent::decoded_bytes(literal, Component::Host).collect::<Vec<_>>()) {
        Ok((address, _)) if address.is_ipv4() => Err(ErrorKind::Plain("invalid IP-literal")),
        Ok(_) => Ok(()),
        Err(error) => Err(ErrorKind::Address(error.to_string())),
    }
}

/// `URL.String`, by which URLs are compared.
impl fmt::Display for Url<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.scheme.is_empty() {
            write!(f, "{}:{}", self.scheme(), self.opaque)?;
        }
        if let Some(host) = self.host
            && (!host.is_empty() || !self.path.is_empty() || self.user.is_some())
        {
            f.write_str("//")?;
            if let Some(user) = self.user_info() {
                write!(f, "{user}@")?;
            }
            Recoded(host, Component::Host).fmt(f)?;
        }
        f.write_str(&self.escaped_path())?;
        if let Some(query) = self.query {
            write!(f, "?{query}")?;
        }
        match self.fragment {
            "" => Ok(()),
            fragment => write!(f, "#{}", escaped(fragment, Component::Fragment)),
        }
    }
}
