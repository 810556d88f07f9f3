//! ART method traces, which a debuggable app gives with no probes.
//!
//! A regular trace lists its methods as text, then has `SLOW` and fixed-size records. A streaming one begins
//! with `SLOW`, and defines each method among the records before its first use. Versions 4 and 5 do the same
//! in blocks. Releases encode those blocks' records differently, so only their definitions are read: ART
//! writes one when a method first occurs.

use std::io::{self, BufRead, ErrorKind, Read};

use rustc_hash::FxHashMap;

use super::{Coverage, MethodId, Target};
use crate::device::error::invalid;

const MAGIC: &[u8; 4] = b"SLOW";
const STREAMING: u16 = 0xf0;

/// The longest line of a regular trace's text.
const LINE_LIMIT: u64 = 1 << 16;

pub fn is_trace(start: &[u8]) -> bool {
    start.starts_with(b"*version") || start.starts_with(MAGIC) && start.get(5) == Some(&0)
}

/// Adds a trace to `coverage`, as one test called `name`.
pub fn read(source: impl BufRead, name: &str, coverage: &mut Coverage) -> io::Result<()> {
    let (wanted, first) = Default::default();
    let mut trace =
        Trace { source, target: coverage.target, wanted, first, latest: 0, has_overflowed: false };
    match trace.read() {
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
            coverage.note(format!("The trace {name} is cut short, so it may miss methods that ran."));
        }
        other => other?,
    }
    if trace.has_overflowed {
        coverage.note(format!(
            "The trace {name} filled its buffer and lost the rest. Record it with --streaming."
        ));
    }
    let seconds = |micros: u32| f64::from(micros) / 1e6;
    let mut hits: Vec<_> = trace.first.into_iter().collect();
    hits.sort_unstable_by_key(|&(method, micros)| (micros, method));
    let hits: Vec<_> = hits.into_iter().map(|(method, micros)| (method, micros.map(seconds))).collect();
    coverage.add_test(name, None, &hits, seconds(trace.latest));
    Ok(())
}

struct Trace<'a, R> {
    source: R,
    target: &'a Target,
    /// The target's methods by their number in the trace.
    wanted: FxHashMap<u32, MethodId>,
    /// The microsecond of each one's earliest record. Threads are not written in order of time.
    first: FxHashMap<MethodId, Option<u32>>,
    latest: u32,
    has_overflowed: bool,
}

impl<R: BufRead> Trace<'_, R> {
    fn read(&mut self) -> io::Result<()> {
        if !self.source.fill_buf()?.starts_with(MAGIC) {
            self.read_text()?;
        }
        if &self.bytes()? != MAGIC {
            return Err(invalid("the trace's records do not begin with SLOW"));
        }
        let version = self.number::<2>()? as u16;
        let is_streaming = version & STREAMING == STREAMING;
        match version & !STREAMING {
            number @ (2 | 3) => {
                let header_size = self.number::<2>()?;
                self.skip(8)?;
                let (record_size, read) = if number == 2 { (10, 16) } else { (self.number::<2>()?, 18) };
                if record_size < 10 || header_size < read {
                    return Err(invalid("the trace's header is damaged"));
                }
                self.skip((header_size - read).into())?;
                self.read_records(record_size, is_streaming)
            }
            4 | 5 => self.skip(26).and_then(|()| self.read_blocks()),
            other => Err(invalid(format!("the trace is of version {other}, and versions 2 to 5 are read"))),
        }
    }

    /// Reads the sections from `*version` to `*end`.
    fn read_text(&mut self) -> io::Result<()> {
        let (mut line, mut in_methods) = (Vec::new(), false);
        loop {
            line.clear();
            if self.source.by_ref().take(LINE_LIMIT).read_until(b'\n', &mut line)? == 0 {
                return Err(ErrorKind::UnexpectedEof.into());
            }
            match line.trim_ascii_end() {
                b"*end" => return Ok(()),
                b"data-file-overflow=true" => self.has_overflowed = true,
                section @ [b'*', ..] => in_methods = section == b"*methods",
                definition if in_methods => self.define(definition),
                _ => {}
            }
        }
    }

    fn read_records(&mut self, size: u32, is_streaming: bool) -> io::Result<()> {
        while !self.source.fill_buf()?.is_empty() {
            if self.number::<2>()? == 0 && is_streaming {
                match self.number::<1>()? {
                    1 => self.string().map(|definition| self.define(&definition))?,
                    2 => self.skip(2).and_then(|()| self.string()).map(drop)?,
                    3 => return self.skip(4).and_then(|()| self.read_text()),
                    other => {
                        return Err(invalid(format!(
                            "the trace is damaged: it has an entry of kind {other}"
                        )));
                    }
                }
                continue;
            }
            // The low bits tell entry from exit. Either shows that the method ran. The wall clock comes last.
            let method = self.number::<4>()? & !3;
            self.skip((size - 10).into())?;
            let micros = self.number::<4>()?;
            self.latest = self.latest.max(micros);
            if let Some(&method) = self.wanted.get(&method) {
                let first = self.first.entry(method).or_insert(Some(micros));
                *first = Some(micros).min(*first);
            }
        }
        if is_streaming { Err(ErrorKind::UnexpectedEof.into()) } else { Ok(()) }
    }

    fn read_blocks(&mut self) -> io::Result<()> {
        loop {
            match self.number::<1>()? {
                0 => self.skip(4).and_then(|()| self.string()).map(drop)?,
                1 => {
                    let definition = self.skip(8).and_then(|()| self.string())?;
                    self.first.extend(self.method(&definition).map(|method| (method, None)));
                }
                2 => {
                    self.skip(7).and_then(|()| self.number::<4>()).and_then(|size| self.skip(size.into()))?
                }
                3 => return self.read_text(),
                other => {
                    return Err(invalid(format!("the trace is damaged: it has a block of kind {other}")));
                }
            }
        }
    }

    /// Takes `number class name signature file`, separated by tabs.
    fn define(&mut self, definition: &[u8]) {
        let Some(tab) = memchr::memchr(b'\t', definition) else { return };
        let digits = String::from_utf8_lossy(&definition[..tab]);
        let number = u32::from_str_radix(digits.trim_start_matches("0x"), 16).ok();
        self.wanted.extend(number.zip(self.method(&definition[tab + 1..])));
    }

    /// The target's method that `class name signature` stands for, if any.
    fn method(&self, definition: &[u8]) -> Option<MethodId> {
        let definition = String::from_utf8_lossy(definition);
        let mut fields = definition.trim_end().split('\t');
        let (class, name, signature) = (fields.next()?, fields.next()?, fields.next()?);
        self.target.find_stored(&format!("L{};->{name}{signature}", class.replace('.', "/")))
    }

    fn bytes<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.source.read_exact(&mut bytes).map(|()| bytes)
    }

    /// A little-endian number of `N` bytes.
    fn number<const N: usize>(&mut self) -> io::Result<u32> {
        Ok(self.bytes::<N>()?.iter().rev().fold(0, |number, &byte| number << 8 | u32::from(byte)))
    }

    /// Bytes preceded by their count.
    fn string(&mut self) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; self.number::<2>()? as usize];
        self.source.read_exact(&mut bytes).map(|()| bytes)
    }

    fn skip(&mut self, mut count: u64) -> io::Result<()> {
        while count > 0 {
            let step = count.min(self.source.fill_buf()?.len() as u64);
            if step == 0 {
                return Err(ErrorKind::UnexpectedEof.into());
            }
            self.source.consume(step as usize);
            count -= step;
        }
        Ok(())
    }
}
