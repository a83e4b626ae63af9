//! Messages that each follow a `Content-Length` header, as language servers and debug adapters send them.

use std::io::{self, BufRead, Read, Write};

use serde::Serialize;

const MAX_HEADER_BYTES: u64 = 4096;
const MAX_BODY_BYTES: u64 = 256 << 20;
const LENGTH: &str = "content-length:";

/// The next message's body, or `None` at the end. Anything between messages is passed over, and a body past the limit
/// is given as empty.
pub fn read(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    let length = loop {
        let mut line = Vec::new();
        if input.by_ref().take(MAX_HEADER_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_lowercase();
        if let Some((_, number)) = line.split_once(LENGTH) {
            length = number.trim().parse::<u64>().ok();
        } else if line.trim().is_empty()
            && let Some(length) = length
        {
            break length;
        }
    };
    let (mut body, mut rest) = (Vec::new(), input.by_ref().take(length));
    if length > MAX_BODY_BYTES {
        io::copy(&mut rest, &mut io::sink())?;
    } else {
        rest.read_to_end(&mut body)?;
    }
    Ok((rest.limit() == 0).then_some(body))
}

pub fn write(output: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let body = serde_json::to_string(message)?;
    output.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?;
    output.flush()
}
