//! Turns a file's bytes into text and back, as CPython would read them (PEP 263).

use super::{Fault, Position};

const BOM: &[u8] = b"\xef\xbb\xbf";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Codec {
    Utf8,
    Ascii,
    /// Every byte is one character. Latin-1, and a faithful carrier for the DOS code pages.
    Bytewise,
    Legacy(&'static encoding_rs::Encoding),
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
    pub fn encode(&self, text: &str) -> Result<Vec<u8>, Fault> {
        if let Some(fault) = &self.inexact {
            return Err(fault.clone());
        }
        let narrow =
            |limit: u8| text.chars().map(move |c| u8::try_from(c).ok().filter(|&b| b <= limit));
        let bytes = match self.codec {
            Codec::Utf8 => Some([if self.bom { BOM } else { b"" }, text.as_bytes()].concat()),
            Codec::Ascii => narrow(0x7f).collect(),
            Codec::Bytewise => narrow(0xff).collect(),
            Codec::Legacy(encoding) => {
                let (bytes, _, lossy) = encoding.encode(text);
                (!lossy).then(|| bytes.into_owned())
            }
        };
        bytes.ok_or_else(|| {
            Fault::new("the fixed text has a character that the file's encoding lacks")
        })
    }
}

/// Decodes a file. Encoding the result again gives `bytes`, or fails.
pub fn decode(bytes: &[u8]) -> Result<(String, Encoding), Fault> {
    let bom = bytes.starts_with(BOM);
    let body = if bom { &bytes[BOM.len()..] } else { bytes };
    if body.starts_with(b"\xff\xfe") || body.starts_with(b"\xfe\xff") {
        let message = "the file is UTF-16 or UTF-32, which Python cannot run; save it as UTF-8";
        return Err(Fault::at(Position::after(""), message));
    }
    let (name, name_offset) = declared_name(body).unwrap_or(("utf-8", 0));
    let fault_at = |offset: usize, message: String| {
        Fault::at(Position::after(&String::from_utf8_lossy(&body[..offset])), message)
    };
    let codec = codec_named(name).ok_or_else(|| {
        fault_at(name_offset, format!("unknown or unsupported encoding `{name}`"))
    })?;
    if bom && codec != Codec::Utf8 {
        return Err(fault_at(name_offset, format!("a UTF-8 byte order mark contradicts `{name}`")));
    }
    let invalid = |offset: usize| {
        fault_at(offset, format!("byte 0x{:02x} is not valid {name}", body[offset]))
    };
    let text = match codec {
        Codec::Utf8 => {
            str::from_utf8(body).map_err(|error| invalid(error.valid_up_to()))?.to_owned()
        }
        Codec::Ascii if !body.is_ascii() => {
            return Err(invalid(encoding_rs::Encoding::ascii_valid_up_to(body)));
        }
        Codec::Ascii | Codec::Bytewise => encoding_rs::mem::decode_latin1(body).into_owned(),
        Codec::Legacy(encoding) => decode_legacy(encoding, body, name)?,
    };
    let inexact = if let Codec::Legacy(encoding) = codec {
        round_trip_fault(encoding, body, &text, name)
    } else {
        None
    };
    Ok((text, Encoding { codec, bom, inexact }))
}

fn decode_legacy(
    encoding: &'static encoding_rs::Encoding,
    body: &[u8],
    name: &str,
) -> Result<String, Fault> {
    let (text, malformed) = encoding.decode_without_bom_handling(body);
    // The web's tables fill the gaps of the Windows code pages with C1 controls; Python's do not.
    let has_gaps = encoding.name().starts_with("windows");
    let is_invalid =
        |c: char| (malformed && c == '\u{fffd}') || (has_gaps && ('\u{80}'..'\u{a0}').contains(&c));
    if let Some(offset) = text.find(is_invalid) {
        return Err(Fault::at(
            Position::after(&text[..offset]),
            format!("these bytes are not valid {name}"),
        ));
    }
    Ok(text.into_owned())
}

fn round_trip_fault(
    encoding: &'static encoding_rs::Encoding,
    body: &[u8],
    text: &str,
    name: &str,
) -> Option<Fault> {
    let again = Some(encoding.encode(text).0).filter(|again| *again != body)?;
    let same = again.iter().zip(body).take_while(|(a, b)| a == b).count();
    let before = encoding.decode_without_bom_handling(&body[..same]).0;
    Some(Fault::at(
        Position::after(&before),
        format!("this {name} character would not be written back as the same bytes"),
    ))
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
    if ["latin-1", "iso-8859-1", "iso-latin-1"].into_iter().any(is_family) {
        return Some(Codec::Bytewise);
    }
    let compact = name.replace('-', "");
    let label = match compact.as_str() {
        "utf8" | "u8" | "utf" | "cp65001" => return Some(Codec::Utf8),
        "ascii" | "usascii" | "646" | "us" | "ansix3.41968" => return Some(Codec::Ascii),
        "latin1" | "latin" | "l1" | "iso88591" | "isolatin1" | "8859" | "cp819" | "iso88599"
        | "latin5" | "l5" | "iso885911" | "tis620" | "cp437" | "cp720" | "cp737" | "cp775"
        | "cp850" | "cp852" | "cp855" | "cp856" | "iso8859" | "maccenteuro" | "cp857" | "cp858"
        | "cp860" | "cp861" | "cp862" | "cp863" | "cp865" | "cp869" | "cp1125" | "ibm437"
        | "ibm850" | "ibm852" | "maclatin2" | "macgreek" | "maciceland" | "macturkish"
        | "koi8t" | "kz1048" | "ptcp154" => {
            return Some(Codec::Bytewise);
        }
        "shiftjis" | "shiftjis2004" | "shiftjisx0213" | "sjis" | "cp932" | "932" | "ms932"
        | "mskanji" => "shift_jis",
        "eucjp" | "eucjis2004" | "eucjisx0213" | "ujis" => "euc-jp",
        "euckr" | "cp949" | "949" | "ms949" | "uhc" => "euc-kr",
        "cp936" | "936" | "ms936" | "euccn" => "gbk",
        "cp950" | "950" | "ms950" | "big5tw" | "big5hkscs" => "big5",
        "cp874" => "windows-874",
        "macroman" => "macintosh",
        "maccyrillic" => "x-mac-cyrillic",
        "koi8u" => "koi8-u",
        "latin7" => "iso-8859-13",
        "latin8" => "iso-8859-14",
        "latin9" => "iso-8859-15",
        "latin10" | "iso885916" => "iso-8859-16",
        "iso2022jp" => "iso-2022-jp",
        other => &other.replace("windows", "cp"),
    };
    let find = |label: &str| encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
    let encoding = find(label).or_else(|| find(&name)).or_else(|| find(&format!("cp{label}")))?;
    (encoding.output_encoding() == encoding).then_some(Codec::Legacy(encoding))
}
