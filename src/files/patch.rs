//! Replaces a few characters of a user's file, and leaves every other byte as it is.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::{MAX_TEXT_BYTES, Roots, cannot_write, decode, is_being_written, read_bytes, replace_if};
use crate::diagnostic::{Diagnostic, Span};

/// The spans are in order, in one file. Each begins and ends with a visible ASCII character, and its new text is ASCII.
pub fn patch(roots: &Roots, replacements: &[(Span, String)]) -> Result<(), Diagnostic> {
    let Some((first, _)) = replacements.first() else { return Ok(()) };
    let source = first.in_file().source;
    let path = &source.path;
    let refusal = |cause: &str| first.error(format!("cannot write this: {cause}"));
    roots.writable(path).map_err(|error| refusal(&error.to_string()))?;
    let read = || read_bytes(path, MAX_TEXT_BYTES);
    let old = read().map_err(|error| error.about(path))?;
    if decode(&old).as_ref() != Ok(&source.text) {
        return Err(refusal("the file differs from the code that is drawn; save it, and mend its errors first"));
    }

    let encoding = Encoding::for_bom(&old).map(|(encoding, _)| encoding);
    let encode = |byte: u8| match encoding {
        Some(encoding) if encoding == UTF_16LE => vec![byte, 0],
        Some(encoding) if encoding == UTF_16BE => vec![0, byte],
        _ => vec![byte],
    };
    let width = encode(0).len();
    let low_byte = usize::from(encoding == Some(UTF_16BE));
    // Decoding changes line ends and accents, but keeps each visible ASCII character, so those are counted.
    let is_visible = |unit: &[u8]| unit[low_byte].is_ascii_graphic() && (width == 1 || unit[1 - low_byte] == 0);
    let visible: Vec<_> =
        (0..old.len() / width).map(|unit| unit * width).filter(|&at| is_visible(&old[at..])).collect();
    let count_before = |at: usize| source.text.as_bytes()[..at].iter().filter(|byte| byte.is_ascii_graphic()).count();
    let mut new = old.clone();
    for (span, text) in replacements.iter().rev() {
        let range = span.in_file().range;
        let bytes = visible[count_before(range.start)]..visible[count_before(range.end) - 1] + width;
        new.splice(bytes, text.bytes().flat_map(encode));
    }

    let is_unchanged = || read().as_ref() == Ok(&old) && !is_being_written(path);
    if replace_if(path, &new, is_unchanged).map_err(|error| cannot_write(path, error))? {
        Ok(())
    } else {
        Err(refusal("another program is writing the file"))
    }
}
