//! A file's bytes as text: UTF-8, or UTF-16 with a byte order mark.

pub(crate) struct Decoded {
    /// Without the byte order mark. U+FFFD stands for bytes that could not be decoded.
    pub text: String,
    had_bad_bytes: bool,
}

impl Decoded {
    pub fn new(bytes: &[u8]) -> Decoded {
        // With no files, all text comes from a bundle.
        #[cfg(not(feature = "files"))]
        let (text, had_bad_bytes) = (String::from_utf8_lossy(bytes), false);
        #[cfg(feature = "files")]
        let (text, _, had_bad_bytes) = encoding_rs::UTF_8.decode(bytes);
        Decoded { text: text.into_owned(), had_bad_bytes }
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.text.lines().flat_map(|line| line.split('\r'))
    }

    /// Names the first line that `matters` and could not be decoded.
    pub fn problem(&self, matters: impl Fn(&str) -> bool) -> Option<String> {
        let is_bad = |line: &str| line.contains(char::REPLACEMENT_CHARACTER) && matters(line);
        let index = self.had_bad_bytes.then(|| self.lines().position(is_bad))??;
        Some(format!("line {} is not UTF-8 text: save the file as UTF-8", index + 1))
    }
}
