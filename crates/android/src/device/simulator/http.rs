//! HTTP for the servers on a device: one request a connection, with JSON in and out.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::TcpStream,
};

use serde_json::Value;

/// The most bytes in one request.
const REQUEST_LIMIT: u64 = 1 << 24;

pub struct Request {
    pub method: String,
    pub path: String,
    /// Null if there is none.
    pub body: Value,
}

/// Reads a request, and sends the status and the body that `answer` gives for it.
pub fn serve(mut stream: &TcpStream, answer: impl FnOnce(Request) -> (u16, String)) -> io::Result<()> {
    let mut input = BufReader::new(stream.take(REQUEST_LIMIT));
    let head: Vec<_> =
        input.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length =
        head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length:")?.trim().parse().ok());
    let body = match length {
        None | Some(0) => Value::Null,
        Some(length) => serde_json::from_reader(input.take(length))?,
    };
    let mut words = head.first().ok_or(io::ErrorKind::UnexpectedEof)?.split(' ').map(String::from);
    let [method, path] = [(); 2].map(|()| words.next().unwrap_or_default());
    let (status, body) = answer(Request { method, path, body });
    let (reason, length) = (if status == 200 { "OK" } else { "Error" }, body.len());
    let head = format!("Content-Type: application/json\r\nContent-Length: {length}\r\nConnection: close");
    stream.write_all(format!("HTTP/1.1 {status} {reason}\r\n{head}\r\n\r\n{body}").as_bytes())
}
