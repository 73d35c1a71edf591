//! Splits a byte stream into message bodies, and finds the next header after a broken one.

use std::io;

use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

use crate::text::limits::DOCUMENT_BYTES;

/// Bytes in one message: room for the largest document with its escapes.
const MESSAGE_BYTES: u64 = 2 * DOCUMENT_BYTES as u64;

/// A length is only a claim, so no more than this is set aside before the bytes arrive.
const RESERVED_BYTES: u64 = 16 << 20;

/// How much of a header line's end is kept.
const LINE_TAIL_BYTES: usize = 256;

const LENGTH_HEADER: &[u8] = b"content-length:";

/// The next body, or why a header gives none. The end of the input is an `UnexpectedEof`.
pub async fn read(input: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Result<Vec<u8>, String>> {
    let length = match read_header(input).await? {
        Some(length @ ..=MESSAGE_BYTES) => length,
        // The body is not skipped by its length, which may be false: the next header ends it.
        Some(_) => return Ok(Err(format!("the limit of a message is {MESSAGE_BYTES} bytes"))),
        None => return Ok(Err("the header has no valid Content-Length".to_owned())),
    };
    let mut body = Vec::with_capacity(length.min(RESERVED_BYTES) as usize);
    if (input.take(length).read_to_end(&mut body).await? as u64) < length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(Ok(body))
}

async fn read_header(input: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Option<u64>> {
    let (mut length, mut has_begun) = (None, false);
    loop {
        let line = read_line_tail(input).await?.to_ascii_lowercase();
        if line.trim_ascii().is_empty() {
            if has_begun {
                return Ok(length);
            }
            continue;
        }
        has_begun = true;
        // What is left of a broken message stands on the same line, before the name.
        if let Some(at) = memchr::memmem::rfind(&line, LENGTH_HEADER) {
            length = number(line[at + LENGTH_HEADER.len()..].trim_ascii());
        }
    }
}

fn number(digits: &[u8]) -> Option<u64> {
    let is_number = !digits.is_empty() && digits.iter().all(u8::is_ascii_digit);
    is_number.then(|| String::from_utf8_lossy(digits).parse().unwrap_or(u64::MAX))
}

async fn read_line_tail(input: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Vec<u8>> {
    let mut tail = Vec::new();
    while tail.last() != Some(&b'\n') {
        let available = input.fill_buf().await?;
        if available.is_empty() {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let taken = memchr::memchr(b'\n', available).map_or(available.len(), |at| at + 1);
        tail.extend_from_slice(&available[taken.saturating_sub(LINE_TAIL_BYTES)..taken]);
        tail.drain(..tail.len().saturating_sub(LINE_TAIL_BYTES));
        input.consume(taken);
    }
    Ok(tail)
}

#[cfg(test)]
mod tests {
    use tokio::io::BufReader;

    use super::*;

    /// Every frame, as read through a buffer so small that it splits each header.
    async fn frames(stream: &str) -> Vec<String> {
        let mut input = BufReader::with_capacity(3, stream.as_bytes());
        let mut found = Vec::new();
        while let Ok(frame) = read(&mut input).await {
            found.push(frame.map_or_else(|why| why, |body| String::from_utf8(body).unwrap()));
        }
        found
    }

    #[tokio::test]
    async fn headers_come_in_any_case_and_order() {
        let stream =
            "Content-Type: a\r\ncontent-LENGTH:2\r\nB: c\r\n\r\n{}\r\nContent-Length: 1\n\n7";
        assert_eq!(frames(stream).await, ["{}", "7"]);
    }

    #[tokio::test]
    async fn the_rest_of_a_message_with_too_short_a_length_is_skipped() {
        let rest = "x".repeat(5000);
        let stream = format!("Content-Length: 1\r\n\r\n[{rest}]Content-Length: 2\r\n\r\n{{}}");
        assert_eq!(frames(&stream).await, ["[", "{}"]);
    }

    #[tokio::test]
    async fn a_body_that_is_cut_off_is_no_frame() {
        assert_eq!(frames("Content-Length: 1\r\n\r\n7Content-Length: 9\r\n\r\n{}").await, ["7"]);
    }
}
