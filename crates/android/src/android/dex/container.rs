//! DEX version 041, in which one file is a container of several. Each part has a header of its own, and its offsets
//! count from the start of the container, so that the parts can share their strings.

use ddc_dex::DEX_HEADER_SIZE;

use super::file::word;

pub(crate) const MAGIC: &[u8] = b"dex\n041\0";

/// Each part is read from its own copy of the container, and the copies may take this many bytes in all.
const COPIES_LIMIT: usize = 2 << 30;

const CHECKSUM: usize = 0x08;
const FILE_SIZE: usize = 0x20;
const HEADER_SIZE: usize = 0x24;

/// The DEX files in these bytes, each with its header at its start. Any version but 041 holds just one.
pub(crate) fn split(bytes: Vec<u8>) -> Result<Vec<Vec<u8>>, String> {
    if !bytes.starts_with(MAGIC) {
        return Ok(vec![bytes]);
    }
    let (mut headers, mut rest) = (Vec::new(), &bytes[..]);
    while !rest.is_empty() {
        let size = word(rest, FILE_SIZE).filter(|&size| size >= DEX_HEADER_SIZE && rest.starts_with(MAGIC));
        let number = headers.len() + 1;
        let Some((part, tail)) = size.and_then(|size| rest.split_at_checked(size)) else {
            return Err(format!("part {number} of its container is cut short"));
        };
        if word(part, CHECKSUM) != Some(checksum(part) as usize) {
            return Err(format!("its checksum is wrong, in part {number} of its container"));
        }
        headers.push(&part[..DEX_HEADER_SIZE]);
        rest = tail;
    }
    if headers.len() * bytes.len() > COPIES_LIMIT {
        return Err(format!("its container has too many parts for its size: {}", headers.len()));
    }
    let standalone = |header: &[u8]| {
        let mut file = [header, &bytes[DEX_HEADER_SIZE..]].concat();
        for (at, size) in [(FILE_SIZE, bytes.len()), (HEADER_SIZE, DEX_HEADER_SIZE)] {
            file[at..at + 4].copy_from_slice(&(size as u32).to_le_bytes());
        }
        let sum = checksum(&file);
        file[CHECKSUM..CHECKSUM + 4].copy_from_slice(&sum.to_le_bytes());
        file
    };
    Ok(headers.into_iter().map(standalone).collect())
}

pub(super) fn checksum(file: &[u8]) -> u32 {
    simd_adler32::adler32(&&file[CHECKSUM + 4..])
}
