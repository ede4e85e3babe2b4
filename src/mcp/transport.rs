//! JSON-RPC over standard input and output, a line a message.
//!
//! rmcp's own transport answers neither a line that isn't JSON nor every oversized one, and reads ahead without
//! limit. This one answers each, and takes one request at a time, which bounds memory and keeps writes in order.

use std::io::{self, BufRead, Read, Write};
use std::sync::LazyLock;

use regex::bytes::Regex;
use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ErrorCode, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde_json::{Value, json};

use crate::markdown::{byte_size, secrets};

const LONGEST_LINE: u64 = 2 << 20;
/// How much is kept of each end of a longer line, in order to find its ID.
const KEPT_END: usize = 1024;

#[derive(Default)]
pub struct Stdio {
    owes_answer: bool,
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        if matches!(message, ServerJsonRpcMessage::Response(_) | ServerJsonRpcMessage::Error(_)) {
            self.owes_answer = false;
        }
        std::future::ready(write(json!(message)))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        if self.owes_answer {
            // The service drops this future in order to send.
            return std::future::pending().await;
        }
        // No work is under way, so blocking holds nothing up.
        let request = next_request().ok()??;
        self.owes_answer = true;
        Some(request)
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write(mut message: Value) -> io::Result<()> {
    // The protocol's own errors can quote the request.
    let failure = if message["result"]["isError"] == true { "result" } else { "error" };
    if let Some(failure) = message.get_mut(failure) {
        secrets::mask_json(failure);
    }
    let mut stdout = io::stdout().lock();
    stdout.write_all(format!("{message}\n").as_bytes())?;
    stdout.flush()
}

/// Answers bad lines until a request comes. None at the end of input.
fn next_request() -> io::Result<Option<ClientJsonRpcMessage>> {
    while let Some(line) = Line::read(&mut io::stdin().lock())? {
        match line.request() {
            Ok(Some(request)) => return Ok(Some(request)),
            Ok(None) => {}
            Err(Refusal { code, message }) => {
                write(json!({"jsonrpc": "2.0", "id": line.id(), "error": {"code": code, "message": message}}))?;
            }
        }
    }
    Ok(None)
}

struct Line {
    /// Only its two ends, if it is oversized.
    bytes: Vec<u8>,
    is_oversized: bool,
}

struct Refusal {
    code: ErrorCode,
    message: String,
}

impl Line {
    fn read(input: &mut impl BufRead) -> io::Result<Option<Self>> {
        let mut line = Self { bytes: Vec::new(), is_oversized: false };
        loop {
            let count = input.take(LONGEST_LINE).read_until(b'\n', &mut line.bytes)?;
            if count < LONGEST_LINE as usize || line.bytes.ends_with(b"\n") {
                return Ok((!line.bytes.is_empty()).then_some(line));
            }
            line.is_oversized = true;
            line.bytes.drain(KEPT_END..line.bytes.len() - KEPT_END);
        }
    }

    /// None for a line that takes no answer. This server asks nothing, and has no use for notifications.
    fn request(&self) -> Result<Option<ClientJsonRpcMessage>, Refusal> {
        let invalid = |message: String| Refusal { code: ErrorCode::INVALID_REQUEST, message };
        if self.is_oversized {
            return Err(invalid(format!("the request is over the limit of {}; send less", byte_size(LONGEST_LINE))));
        }
        if self.bytes.trim_ascii().is_empty() {
            return Ok(None);
        }
        let message: Value = serde_json::from_slice(&self.bytes).map_err(|error| Refusal {
            code: ErrorCode::PARSE_ERROR,
            message: format!("the line isn't JSON: {error}"),
        })?;
        let has = |field: &str| message.get(field).is_some();
        let takes_no_answer = if has("method") { !has("id") } else { has("result") || has("error") };
        if takes_no_answer {
            return Ok(None);
        }
        match serde_json::from_slice(&self.bytes) {
            Ok(request @ ClientJsonRpcMessage::Request(_)) => Ok(Some(request)),
            _ => Err(invalid("send one JSON-RPC 2.0 request a line, with an id, a method and valid params".into())),
        }
    }

    /// The ID of a request that can't be parsed. Clients put it before the params or after them.
    fn id(&self) -> Value {
        static ID: LazyLock<Option<Regex>> = LazyLock::new(|| {
            let id = r#""id"\s*:\s*(-?[0-9]+|"[^"\\]*")"#;
            Regex::new(&format!(r"^\s*\{{[^{{]*{id}|{id}[^{{}}]*\}}\s*$")).ok()
        });
        let found = ID.as_ref().and_then(|pattern| pattern.captures(&self.bytes));
        found.and_then(|found| serde_json::from_slice(found.extract::<1>().1[0]).ok()).unwrap_or_default()
    }
}
