//! Base64, hashes and compression, of strings and of buffers.

use super::buffer::{self, Buffer, MAX_BUFFER_BYTES};
use crate::error::{Fault, Result};
use crate::heap::Text;
use crate::value::Value;
use crate::vm::State;
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use miniz_oxide::inflate::TINFLStatus;

functions! {
    base64_encode,
    base64_decode,
    md5_string_utf8,
    md5_string_unicode,
    sha1_string_utf8,
    sha1_string_unicode,
    string_md5 for ModApi,
    string_md5_utf8 for ModApi,
    string_sha1 for ModApi,
    string_sha1_utf8 for ModApi,
    buffer_base64_encode,
    buffer_base64_decode,
    buffer_base64_decode_ext,
    buffer_md5,
    buffer_sha1,
    buffer_crc32,
    buffer_compress,
    buffer_decompress,
}

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

/// zlib's default.
const COMPRESSION_LEVEL: u8 = 6;

pub(crate) fn to_base64(w: &State, bytes: &[u8]) -> Result<String> {
    w.heap.check_string_room(bytes.len() / 3 * 4)?;
    Ok(BASE64.encode(bytes))
}

/// White space is skipped, since base64 is often broken into lines.
pub(crate) fn from_base64(text: &[u8]) -> Option<Vec<u8>> {
    let digits: Vec<u8> = text.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
    BASE64.decode(digits).ok()
}

/// Decodes up to the first `=`, skipping characters outside the alphabet and an incomplete byte.
fn decode_base64_leniently(text: &[u8]) -> Vec<u8> {
    let is_digit = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');
    let unpadded = text.iter().copied().take_while(|byte| *byte != b'=');
    let mut digits: Vec<u8> = unpadded.filter(is_digit).collect();
    if digits.len() % 4 == 1 {
        digits.pop();
    }
    BASE64.decode(digits).expect("every digit is in the alphabet, and the length is valid")
}

pub(crate) fn md5_of(bytes: &[u8]) -> String {
    format!("{:x}", md5::compute(bytes))
}

pub(crate) fn sha1_of(bytes: &[u8]) -> String {
    sha1_smol::Sha1::from(bytes).digest().to_string()
}

fn utf16(w: &State, text: Text) -> Vec<u8> {
    w.heap.str(text).encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// The string's UTF-8 bytes in base64.
pub fn base64_encode(w: &State, text: Text) -> Result<String> {
    to_base64(w, w.heap.bytes(text))
}

/// The string that `text` encodes, up to its first zero byte. Invalid characters are skipped.
pub fn base64_decode(w: &mut State, text: Text) -> Result<Text> {
    let bytes = decode_base64_leniently(w.heap.bytes(text));
    w.heap.new_string(bytes.split(|byte| *byte == 0).next().unwrap_or_default())
}

/// The MD5 hash of the string as UTF-8, in hexadecimal.
pub fn md5_string_utf8(w: &State, text: Text) -> String {
    md5_of(w.heap.bytes(text))
}

/// The MD5 hash of the string as UTF-16, in hexadecimal.
pub fn md5_string_unicode(w: &State, text: Text) -> String {
    md5_of(&utf16(w, text))
}

/// The SHA-1 hash of the string as UTF-8, in hexadecimal.
pub fn sha1_string_utf8(w: &State, text: Text) -> String {
    sha1_of(w.heap.bytes(text))
}

/// The SHA-1 hash of the string as UTF-16, in hexadecimal.
pub fn sha1_string_unicode(w: &State, text: Text) -> String {
    sha1_of(&utf16(w, text))
}

/// As `md5_string_unicode`.
pub fn string_md5(w: &State, text: Text) -> String {
    md5_string_unicode(w, text)
}

/// As `md5_string_utf8`.
pub fn string_md5_utf8(w: &State, text: Text) -> String {
    md5_string_utf8(w, text)
}

/// As `sha1_string_unicode`.
pub fn string_sha1(w: &State, text: Text) -> String {
    sha1_string_unicode(w, text)
}

/// As `sha1_string_utf8`.
pub fn string_sha1_utf8(w: &State, text: Text) -> String {
    sha1_string_utf8(w, text)
}

/// Part of a buffer in base64.
pub fn buffer_base64_encode(w: &State, buffer: Buffer, offset: i64, size: i64) -> Result<String> {
    to_base64(w, buffer.part(w, offset, size))
}

/// A new buffer of the bytes that `text` encodes, or -1 if it is not base64.
pub fn buffer_base64_decode(w: &mut State, text: Text) -> Result<Value> {
    buffer::from_bytes(w, from_base64(w.heap.bytes(text)))
}

/// Writes the bytes that `text` encodes into a buffer, at `offset`.
pub fn buffer_base64_decode_ext(
    w: &mut State,
    buffer: Buffer,
    text: Text,
    offset: usize,
) -> Result<()> {
    buffer.paste(w, offset, &decode_base64_leniently(w.heap.bytes(text)))
}

/// The MD5 hash of part of a buffer, in hexadecimal.
pub fn buffer_md5(w: &State, buffer: Buffer, offset: i64, size: i64) -> String {
    md5_of(buffer.part(w, offset, size))
}

/// The SHA-1 hash of part of a buffer, in hexadecimal.
pub fn buffer_sha1(w: &State, buffer: Buffer, offset: i64, size: i64) -> String {
    sha1_of(buffer.part(w, offset, size))
}

/// The CRC-32 of part of a buffer. As in GameMaker, its bits are the inverse of zlib's.
pub fn buffer_crc32(w: &State, buffer: Buffer, offset: i64, size: i64) -> u32 {
    !crc32fast::hash(buffer.part(w, offset, size))
}

/// A new buffer with part of this one in zlib format.
pub fn buffer_compress(w: &mut State, buffer: Buffer, offset: i64, size: i64) -> Result<Value> {
    let bytes = buffer.part(w, offset, size);
    let compressed = miniz_oxide::deflate::compress_to_vec_zlib(bytes, COMPRESSION_LEVEL);
    buffer::from_bytes(w, Some(compressed))
}

/// A new buffer with the bytes that this one holds in zlib format, or -1 if it holds none.
pub fn buffer_decompress(w: &mut State, buffer: Buffer) -> Result<Value> {
    let limit = w.heap.room_in_bytes().min(MAX_BUFFER_BYTES);
    match miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(&buffer.get(w).bytes, limit) {
        Err(error) if error.status == TINFLStatus::HasMoreOutput => Err(Fault::new(format!(
            "the result is larger than the {limit} bytes there is room for"
        ))),
        result => buffer::from_bytes(w, result.ok()),
    }
}
