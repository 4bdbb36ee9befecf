//! The mod dialect's buffer functions that have the data type in their name.

use crate::error::Result;
use crate::library::io::buffer::Buffer;
use crate::library::io::buffer_values::{
    DataType, buffer_peek, buffer_poke, buffer_read, buffer_write,
};
use crate::value::Value;
use crate::vm::State;

functions! {
    buffer_read_u8 for ModApi,
    buffer_write_u8 for ModApi,
    buffer_peek_u8 for ModApi,
    buffer_poke_u8 for ModApi,
    buffer_read_s8 for ModApi,
    buffer_write_s8 for ModApi,
    buffer_peek_s8 for ModApi,
    buffer_poke_s8 for ModApi,
    buffer_read_u16 for ModApi,
    buffer_write_u16 for ModApi,
    buffer_peek_u16 for ModApi,
    buffer_poke_u16 for ModApi,
    buffer_read_s16 for ModApi,
    buffer_write_s16 for ModApi,
    buffer_peek_s16 for ModApi,
    buffer_poke_s16 for ModApi,
    buffer_read_u32 for ModApi,
    buffer_write_u32 for ModApi,
    buffer_peek_u32 for ModApi,
    buffer_poke_u32 for ModApi,
    buffer_read_s32 for ModApi,
    buffer_write_s32 for ModApi,
    buffer_peek_s32 for ModApi,
    buffer_poke_s32 for ModApi,
    buffer_read_u64 for ModApi,
    buffer_write_u64 for ModApi,
    buffer_peek_u64 for ModApi,
    buffer_poke_u64 for ModApi,
    buffer_read_bool for ModApi,
    buffer_write_bool for ModApi,
    buffer_peek_bool for ModApi,
    buffer_poke_bool for ModApi,
    buffer_read_string for ModApi,
    buffer_write_string for ModApi,
    buffer_peek_string for ModApi,
    buffer_poke_string for ModApi,
    buffer_read_text for ModApi,
    buffer_write_text for ModApi,
    buffer_peek_text for ModApi,
    buffer_poke_text for ModApi,
}

/// `buffer_read` with `buffer_u8`.
pub fn buffer_read_u8(w: &mut State, buffer: Buffer) -> Result<Value> {
    buffer_read(w, buffer, DataType::U8, None)
}

/// `buffer_write` with `buffer_u8`.
pub fn buffer_write_u8(w: &mut State, buffer: Buffer, value: Value) -> Result<i32> {
    buffer_write(w, buffer, DataType::U8, value)
}

/// `buffer_peek` with `buffer_u8`.
pub fn buffer_peek_u8(w: &mut State, buffer: Buffer, offset: i64) -> Result<Value> {
    buffer_peek(w, buffer, offset, DataType::U8, None)
}

/// `buffer_poke` with `buffer_u8`.
pub fn buffer_poke_u8(w: &mut State, buffer: Buffer, offset: i64, value: Value) -> Result<()> {
    buffer_poke(w, buffer, offset, DataType::U8, value)
}

/// `buffer_read` with `buffer_s8`.
pub fn buffer_read_s8(w: &mut State, buffer: Buffer) -> Result<Value> {
    buffer_read(w, buffer, DataType::S8, None)
}

/// `buffer_write` with `buffer_s8`.
pub fn buffer_write_s8(w: &mut State, buffer: Buffer, value: Value) -> Result<i32> {
    buffer_write(w, buffer, DataType::S8, value)
}

/// `buffer_peek` with `buffer_s8`.
pub fn buffer_peek_s8(w: &mut State, buffer: Buffer, offset: i64) -> Result<Value> {
    buffer_peek(w, buffer, offset, DataType::S8, None)
}

/// `buffer_poke` with `buffer_s8`.
pub fn buffer_poke_s8(w: &mut State, buffer: Buffer, offset: i64, value: Value) -> Result<()> {
    buffer_poke(w, buffer, offset, DataType::S8, value)
}

/// `buffer_read` with `buffer_u16`.
pub fn buffer_read_u16(w: &mut State, buffer: Buffer) -> Result<Value> {
    buffer_read(w, buffer, DataType::U16, None)
}

/// `buffer_write` with `buffer_u16`.
pub fn buffer_write_u16(w: &mut State, buffer: Buffer, value: Value) -> Result<i32> {
    buffer_write(w, buffer, DataType::U16, value)
}

/// `buffer_peek` with `buffer_u16`.
pub fn buffer_peek_u16(w: &mut State, buffer: Buffer, offset: i64) -> Result<Value> {
    buffer_peek(w, buffer, offset, DataType::U16, None)
}

/// `buffer_poke` with `buffer_u16`.
pub fn buffer_poke_u16(w: &mut State, buffer: Buffer, offset: i64, value: Value) -> Result<()> {
    buffer_poke(w, buffer, offset, DataType::U16, value)
}

/// `buffer_read` with `buffer_s16`.
pub fn buffer_read_s16(w: &mut State, buffer: Buffer) -> Result<Value> {
    buffer_read(w, buffer, DataType::S16, None)
}

/// `buffer_write` with `buffer_s16`.
pub fn buffer_write_s16(w: &mut State, buffer: Buffer, value: Value) -> Result<i32> {
    buffer_write(w, buffer, DataType::S16, value)
}

/// `buffer_peek` with `buffer_s16`.
pub fn buffer_peek_s16(w: &mut State, buffer: Buffer, offset: i64) -> Result<Value> {
    buffer_peek(w, buffer, offset, DataType::S16, None)
}

/// `buffer_poke` with `buffer_s16`.
pub fn buffer_poke_s16(w: &mut State, buffer: Buffer, offset: i64, value: Value) -> Result<()> {
    buffer_poke(w, buffer, offset, DataType::S16, value)
}

/// `buffer_read` with `buffer_u32`.
pub fn buffer_read_u32(w: &mut State, buffer: Buffer) -> Result<Value> {
    buffer_read(w, buffer, DataType::U32, None)
}

/// `buffer_write` with `buffer_u32`.
pub fn buffer_write_u32(w: &mut State, buffer: Buffer, value: Value) -> Result<i32> {
    buffer_write(w, buffer, DataType::U32, value)
}

/// `buffer_peek` with `buffer_u32`.
pub fn buffer_peek_u32(w: &mut State, buffer: Buffer, offset: i64) -> Result<Value> {
    buffer_peek(w, buffer, offset, DataType::U32, None)
}

/// `buffer_poke` with `buffer_u32`.
pub fn buffer_poke_u32(w: &mut State, buffer: Buffer, offset: i64, value: Value) -> Result<()> {
    buffer_poke(w, buffer, offset, DataType::U32, value)
}

/// `buffer_read` with `buffer_s32`.
pub fn buffer_read_s32(w: &mut State, buffer: Buffer) -> Result<Value> {
    buffer_read(w, buffer, DataType::S32, None)
}

/// `buffer_write` with `buffer_s32`.
pub fn buffer_write_s32(w: &mut State, buffer: Buffer, value: Value) -> Result<i32> {
    buffer_write(w, buffer, DataType::S32, value)
}

/// `buffer_peek` with `buffer_s32`.
pub fn buffer_peek_s32(w: &mut State, buffer: Buffer, offset: i64) -> Result<Value> {
    buffer_peek(w, buffer, offset, DataType::S32, None)
}

/// `buffer_poke` with `buffer_s32`.
pub fn buffer_poke_s32(w: &mut State, buffer: Buffer, offset: i64, value: Value) -> Result<()> {
    buffer_poke(w, buffer, offset, DataType::S32, value)
}

/// `buffer_read` with `buffer_u64`.
pub fn buffer_read_u64(w: &mut State, buffer: Buffer) -> Result<Value> {
    buffer_read(w, buffer, DataType::U64, None)
}

/// `buffer_write` with `buffer_u64`.
pub fn buffer_write_u64(w: &mut State, buffer: Buffer, value: Value) -> Result<i32> {
    buffer_write(w, buffer, DataType::U64, value)
}

/// `buffer_peek` with `buffer_u64`.
pub fn buffer_peek_u64(w: &mut State, buffer: Buffer, offset: i64) -> Result<Value> {
    buffer_peek(w, buffer, offset, DataType::U64, None)
}

/// `buffer_poke` with `buffer_u64`.
pub fn buffer_poke_u64(w: &mut State, buffer: Buffer, offset: i64, value: Value) -> Result<()> {
    buffer_poke(w, buffer, offset, DataType::U64, value)
}

/// `buffer_read` with `buffer_bool`.
pub fn buffer_read_bool(w: &mut State, buffer: Buffer) -> Result<Value> {
    buffer_read(w, buffer, DataType::Bool, None)
}

/// `buffer_write` with `buffer_bool`.
pub fn buffer_write_bool(w: &mut State, buffer: Buffer, value: Value) -> Result<i32> {
    buffer_write(w, buffer, DataType::Bool, value)
}

/// `buffer_peek` with `buffer_bool`.
pub fn buffer_peek_bool(w: &mut State, buffer: Buffer, offset: i64) -> Result<Value> {
    buffer_peek(w, buffer, offset, DataType::Bool, None)
}

/// `buffer_poke` with `buffer_bool`.
pub fn buffer_poke_bool(w: &mut State, buffer: Buffer, offset: i64, value: Value) -> Result<()> {
    buffer_poke(w, buffer, offset, DataType::Bool, value)
}

/// `buffer_read` with `buffer_string`.
pub fn buffer_read_string(w: &mut State, buffer: Buffer) -> Result<Value> {
    buffer_read(w, buffer, DataType::String, None)
}

/// `buffer_write` with `buffer_string`.
pub fn buffer_write_string(w: &mut State, buffer: Buffer, value: Value) -> Result<i32> {
    buffer_write(w, buffer, DataType::String, value)
}

/// `buffer_peek` with `buffer_string`.
pub fn buffer_peek_string(w: &mut State, buffer: Buffer, offset: i64) -> Result<Value> {
    buffer_peek(w, buffer, offset, DataType::String, None)
}

/// `buffer_poke` with `buffer_string`.
pub fn buffer_poke_string(w: &mut State, buffer: Buffer, offset: i64, value: Value) -> Result<()> {
    buffer_poke(w, buffer, offset, DataType::String, value)
}

/// `buffer_read` with `buffer_text`.
pub fn buffer_read_text(w: &mut State, buffer: Buffer) -> Result<Value> {
    buffer_read(w, buffer, DataType::Text, None)
}

/// `buffer_write` with `buffer_text`.
pub fn buffer_write_text(w: &mut State, buffer: Buffer, value: Value) -> Result<i32> {
    buffer_write(w, buffer, DataType::Text, value)
}

/// `buffer_peek` with `buffer_text`.
pub fn buffer_peek_text(w: &mut State, buffer: Buffer, offset: i64) -> Result<Value> {
    buffer_peek(w, buffer, offset, DataType::Text, None)
}

/// `buffer_poke` with `buffer_text`.
pub fn buffer_poke_text(w: &mut State, buffer: Buffer, offset: i64, value: Value) -> Result<()> {
    buffer_poke(w, buffer, offset, DataType::Text, value)
}
