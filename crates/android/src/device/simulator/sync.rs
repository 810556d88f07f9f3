//! File transfer, as adb's `SYNC.TXT` gives it: each message is four letters, a number, and often that many
//! bytes. The files are in memory.

use std::{
    io::{self, BufReader, Read, Write},
    net::TcpStream,
};

use super::{phone::Phone, protocol::FILE_LIMIT};

/// The most bytes in one message.
const CHUNK: usize = 64 << 10;

pub fn serve(mut stream: &TcpStream, phone: &Phone) -> io::Result<()> {
    let mut input = BufReader::new(stream);
    loop {
        let (kind, path) = read_message(&mut input)?;
        let path = String::from_utf8_lossy(&path);
        let file = phone.state().files.get(&*path).cloned();
        let answer = match (&kind, file) {
            (b"STAT", file) => {
                let is_folder = ["/data/local/tmp", "/sdcard"].contains(&path.trim_end_matches('/'));
                let absent = if is_folder { [0o040_777, 0, 1] } else { [0; 3] };
                let facts = file.map_or(absent, |file| [0o100_644, file.len() as u32, 1]);
                [*b"STAT"].into_iter().chain(facts.map(u32::to_le_bytes)).flatten().collect()
            }
            (b"SEND", _) => {
                let mut file = Vec::new();
                while let ([b'D', b'A', b'T', b'A'], chunk) = read_message(&mut input)? {
                    file.extend(chunk);
                    if file.len() as u64 > FILE_LIMIT {
                        return stream.write_all(&message(b"FAIL", b"No space left on device"));
                    }
                }
                let path = path.rsplit_once(',').map_or(&*path, |(path, _mode)| path);
                phone.state().files.insert(path.to_owned(), file.into());
                message(b"OKAY", b"")
            }
            (b"RECV", Some(file)) => file
                .chunks(CHUNK)
                .flat_map(|chunk| message(b"DATA", chunk))
                .chain(message(b"DONE", b""))
                .collect(),
            (b"QUIT", _) => return Ok(()),
            _ => message(b"FAIL", b"No such file or directory"),
        };
        stream.write_all(&answer)?;
    }
}

fn read_message(input: &mut impl Read) -> io::Result<([u8; 4], Vec<u8>)> {
    let (mut kind, mut number) = ([0; 4], [0; 4]);
    input.read_exact(&mut kind).and_then(|()| input.read_exact(&mut number))?;
    // The number of `DONE` is a time.
    let length = if &kind == b"DONE" { 0 } else { u32::from_le_bytes(number) as usize };
    if length > CHUNK {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut bytes = vec![0; length];
    input.read_exact(&mut bytes).map(|()| (kind, bytes))
}

fn message(kind: &[u8; 4], bytes: &[u8]) -> Vec<u8> {
    [kind, &(bytes.len() as u32).to_le_bytes(), bytes].concat()
}
