//! Bytes to text, remembering whether the text can be written back without loss.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Utf8,
    Utf8WithBom,
    Utf16,
    /// Some bytes were replaced in decoding.
    Lossy,
}

impl Encoding {
    /// The bytes of `text` in this encoding, if memtend writes it.
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        match self {
            Self::Utf8 => Some(text.into()),
            Self::Utf8WithBom => Some(format!("\u{feff}{text}").into()),
            Self::Utf16 | Self::Lossy => None,
        }
    }
}

pub fn decode(bytes: &[u8]) -> (String, Encoding) {
    let (text, used, replaced) = encoding_rs::UTF_8.decode(bytes);
    let encoding = match () {
        () if replaced => Encoding::Lossy,
        () if used != encoding_rs::UTF_8 => Encoding::Utf16,
        () if text.len() < bytes.len() => Encoding::Utf8WithBom,
        () => Encoding::Utf8,
    };
    (text.into_owned(), encoding)
}
