//! Turns a file's bytes into text and back, as CPython would read them (PEP 263).

use std::borrow::Cow;

use super::code_page::CodePage;
use super::{Fault, Position};

const BOM: &[u8] = b"\xef\xbb\xbf";

pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(BOM).unwrap_or(bytes)
}

#[derive(Clone, Debug, PartialEq)]
enum Codec {
    Utf8,
    SingleByte(CodePage),
    /// An East Asian encoding.
    MultiByte(&'static encoding_rs::Encoding),
}

impl Codec {
    /// `None` if the encoding lacks a character.
    fn encode(&self, text: &str) -> Option<Vec<u8>> {
        match self {
            Self::Utf8 => Some(text.as_bytes().to_vec()),
            Self::SingleByte(page) => page.encode(text),
            Self::MultiByte(encoding) => {
                let (bytes, _, is_lossy) = encoding.encode(text);
                (!is_lossy).then(|| bytes.into_owned())
            }
        }
    }

    /// The place after `bytes`, which are valid but for a character that may be cut short.
    fn position_after(&self, bytes: &[u8]) -> Position {
        Position::after(&match self {
            Self::Utf8 => String::from_utf8_lossy(bytes),
            Self::SingleByte(page) => page.decode(bytes).unwrap_or_default().into(),
            Self::MultiByte(encoding) => encoding.decode_without_bom_handling(bytes).0,
        })
    }

    /// `name` is the encoding as the file spells it.
    fn decode<'b>(&self, body: &'b [u8], name: &str) -> Result<Cow<'b, str>, Fault> {
        let invalid_byte = |offset: usize| {
            let message = format!("byte 0x{:02x} is not valid {name}", body[offset]);
            Fault::at(self.position_after(&body[..offset]), message)
        };
        match self {
            Self::Utf8 => match str::from_utf8(body) {
                Ok(text) => Ok(text.into()),
                Err(error) => Err(invalid_byte(error.valid_up_to())),
            },
            Self::SingleByte(page) => page.decode(body).map(Cow::from).map_err(invalid_byte),
            Self::MultiByte(encoding) => {
                let (text, is_malformed) = encoding.decode_without_bom_handling(body);
                if !is_malformed {
                    return Ok(text);
                }
                let valid = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
                Err(Fault::at(Position::after(valid), format!("these bytes are not valid {name}")))
            }
        }
    }

    /// Some encodings have two spellings of one character, and we would write only the first.
    fn round_trip_fault(&self, body: &[u8], text: &str, name: &str) -> Option<Fault> {
        if *self == Self::Utf8 {
            return None;
        }
        let again = self.encode(text).unwrap_or_default();
        if again == body {
            return None;
        }
        let same = again.iter().zip(body).take_while(|(a, b)| a == b).count();
        Some(Fault::at(
            self.position_after(&body[..same]),
            format!("this {name} character would not be written back as the same bytes"),
        ))
    }
}

/// How a file was stored.
#[derive(Clone, Debug)]
pub struct Encoding {
    codec: Codec,
    bom: bool,
    /// Set if the file can be read, but would not be written back as the same bytes.
    inexact: Option<Fault>,
}

impl Encoding {
    /// How a text that is decoded already would be saved.
    pub fn declared_in(text: &str) -> Result<Self, Fault> {
        let (codec, _) = declared_codec(text.as_bytes(), false)?;
        Ok(Self { codec, bom: false, inexact: None })
    }

    pub fn encode(&self, text: &str) -> Result<Vec<u8>, Fault> {
        if let Some(fault) = &self.inexact {
            return Err(fault.clone());
        }
        let Some(body) = self.codec.encode(text) else {
            return Err(Fault::new(
                "the fixed text has a character that the file's encoding lacks",
            ));
        };
        Ok(if self.bom { [BOM, &body].concat() } else { body })
    }
}

/// Decodes a file. Encoding the result again gives `bytes`, or fails.
pub fn decode(bytes: &[u8]) -> Result<(Cow<'_, str>, Encoding), Fault> {
    let bom = bytes.starts_with(BOM);
    let body = without_bom(bytes);
    if body.starts_with(b"\xff\xfe") || body.starts_with(b"\xfe\xff") {
        let message = "the file is UTF-16 or UTF-32, which Python cannot run; save it as UTF-8";
        return Err(Fault::at(Position::after(""), message));
    }
    let (codec, name) = declared_codec(body, bom)?;
    let text = codec.decode(body, name)?;
    let inexact = codec.round_trip_fault(body, &text, name);
    Ok((text, Encoding { codec, bom, inexact }))
}

/// The codec that the coding line names, with that name.
fn declared_codec(body: &[u8], bom: bool) -> Result<(Codec, &str), Fault> {
    let (name, name_offset) = declared_name(body).unwrap_or(("utf-8", 0));
    let bad_name = |message| Fault::at(Codec::Utf8.position_after(&body[..name_offset]), message);
    let Some(codec) = codec_named(name) else {
        return Err(bad_name(format!("unknown or unsupported encoding `{name}`")));
    };
    if bom && codec != Codec::Utf8 {
        return Err(bad_name(format!("a UTF-8 byte order mark contradicts `{name}`")));
    }
    Ok((codec, name))
}

/// The name in the coding line, and its offset.
fn declared_name(body: &[u8]) -> Option<(&str, usize)> {
    let mut offset = 0;
    for line in body.split_inclusive(|&byte| byte == b'\n').take(2) {
        match line.trim_ascii_start().first() {
            Some(b'#') => {}
            Some(_) => return None,
            None => {}
        }
        for at in memchr::memmem::find_iter(line, b"coding") {
            let [b':' | b'=', rest @ ..] = &line[at + "coding".len()..] else {
                continue;
            };
            let rest = rest.trim_ascii_start();
            let length =
                rest.iter().take_while(|b| b.is_ascii_alphanumeric() || b"-_.".contains(b)).count();
            if length > 0 {
                return Some((
                    str::from_utf8(&rest[..length]).ok()?,
                    offset + line.len() - rest.len(),
                ));
            }
        }
        offset += line.len();
    }
    None
}

/// Maps Python's codec names, which differ from the web labels that `encoding_rs` knows.
fn codec_named(name: &str) -> Option<Codec> {
    if name == "utf-8" {
        return Some(Codec::Utf8);
    }
    let name = name.to_ascii_lowercase().replace('_', "-");
    // CPython ignores Emacs suffixes such as `-unix` on these.
    let is_family = |stem: &str| name.strip_prefix(stem).is_some_and(|rest| rest.starts_with('-'));
    if is_family("utf-8") {
        return Some(Codec::Utf8);
    }
    if name == "iso-latin-1" || ["latin-1", "iso-8859-1", "iso-latin-1"].into_iter().any(is_family)
    {
        return CodePage::named("latin-1").map(Codec::SingleByte);
    }
    let encoding = match name.replace('-', "").as_str() {
        "utf8" | "u8" | "utf" | "cp65001" => return Some(Codec::Utf8),
        "shiftjis" | "shiftjis2004" | "shiftjisx0213" | "sjis" | "csshiftjis" | "cp932" | "932"
        | "ms932" | "mskanji" | "windows31j" => encoding_rs::SHIFT_JIS,
        "eucjp" | "eucjis2004" | "eucjisx0213" | "ujis" => encoding_rs::EUC_JP,
        "iso2022jp" | "csiso2022jp" => encoding_rs::ISO_2022_JP,
        "euckr" | "korean" | "ksc5601" | "ksc56011987" | "ksx1001" | "cp949" | "949" | "ms949"
        | "uhc" => encoding_rs::EUC_KR,
        "gbk" | "gb2312" | "gb231280" | "chinese" | "csiso58gb231280" | "isoir58" | "cp936"
        | "936" | "ms936" | "euccn" => encoding_rs::GBK,
        "gb18030" | "gb180302000" => encoding_rs::GB18030,
        "big5" | "csbig5" | "big5tw" | "big5hkscs" | "cp950" | "950" | "ms950" => encoding_rs::BIG5,
        _ => {
            let page =
                CodePage::named(&name).or_else(|| CodePage::named(&name.replace("windows", "cp")));
            return page.map(Codec::SingleByte);
        }
    };
    Some(Codec::MultiByte(encoding))
}
