//! From the bytes of a file to its text.

use crate::BadInput;

/// Reads UTF-8 with or without a byte order mark, and UTF-16, which some Windows tools write.
pub fn decode(bytes: &[u8]) -> Result<String, BadInput> {
    match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => Err("the file is UTF-32; save it as UTF-8".into()),
        [0xef, 0xbb, 0xbf, rest @ ..] => utf8(rest),
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        // A spec starts with an ASCII character, so the place of the zero byte shows the byte order.
        [1..=0x7f, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=0x7f, ..] => utf16(bytes, u16::from_be_bytes),
        _ => utf8(bytes),
    }
}

fn utf8(bytes: &[u8]) -> Result<String, BadInput> {
    str::from_utf8(bytes).map(str::to_owned).map_err(|error| {
        let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
        format!("line {line} is not valid UTF-8; save the file as UTF-8").into()
    })
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, BadInput> {
    let (pairs, odd_byte) = bytes.as_chunks::<2>();
    let text: Result<String, _> = char::decode_utf16(pairs.iter().copied().map(unit)).collect();
    text.ok()
        .filter(|_| odd_byte.is_empty())
        .ok_or_else(|| "the file starts as UTF-16 but is not valid UTF-16; save it as UTF-8".into())
}
