//! One HTTP exchange, through curl.

use std::io::{Error, Result};
use std::process::Command;

use serde_json::Value;

use crate::output_with_input;

/// The server's answer.
#[derive(Debug)]
pub struct Reply {
    /// The HTTP status code.
    pub status: u16,
    /// The body, or its text as a string when it is not JSON.
    pub body: Value,
    /// The text of each `Warning` header.
    pub warnings: Vec<String>,
}

impl Reply {
    /// Whether the status is 2xx.
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// The body of a success, or an error that holds the server's message.
    pub fn into_success(self) -> Result<Value> {
        if self.is_success() {
            return Ok(self.body);
        }
        let message = self.body.get("message").unwrap_or(&self.body);
        Err(Error::other(format!("the server answered {}: {message}", self.status)))
    }
}

pub(crate) fn curl(method: &str, url: &str) -> Command {
    let mut curl = Command::new("curl");
    curl.args(["--disable", "--silent", "--show-error", "--include", "--globoff", "--path-as-is"]);
    curl.args(["--noproxy", "*", "--http1.1", "--max-time", "120", "--header", "Expect:"]);
    curl.args(["--request", method, url]);
    curl
}

pub(crate) fn send(mut curl: Command, body: Option<&str>) -> Result<Reply> {
    if body.is_some() {
        curl.args(["--header", "Content-Type: application/json", "--data-binary", "@-"]);
    }
    let response = output_with_input(&mut curl, body.unwrap_or_default().as_bytes())?;
    parse(&response).ok_or_else(|| Error::other(format!("not an HTTP response: {response}")))
}

fn parse(response: &str) -> Option<Reply> {
    let (head, body) = response.split_once("\r\n\r\n")?;
    let warnings = head.lines().filter_map(|line| line.strip_prefix("Warning: 299 - "));
    Some(Reply {
        status: head.split(' ').nth(1)?.parse().ok()?,
        body: serde_json::from_str(body).unwrap_or_else(|_| body.into()),
        // Only `"` and `\` are escaped, and control characters are refused, so this is JSON.
        warnings: warnings
            .map(|quoted| serde_json::from_str(quoted).ok())
            .collect::<Option<_>>()?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_status_warnings_and_body() {
        let reply = parse(concat!(
            "HTTP/1.1 422 Unprocessable Entity\r\nWarning: 299 - \"unknown field \\\"é\\\"\"\r\n",
            "Warning: 299 - \"b\"\r\n\r\n{\"message\": \"no\"}"
        ))
        .unwrap();
        assert_eq!(reply.warnings, ["unknown field \"é\"", "b"]);
        assert_eq!(
            reply.into_success().unwrap_err().to_string(),
            "the server answered 422: \"no\""
        );
        assert_eq!(parse("HTTP/1.1 200 OK\r\n\r\nok").unwrap().into_success().unwrap(), "ok");
    }
}
