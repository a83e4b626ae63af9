//! Sound files as a page holds them: with their own compression, and without their tags, which may name the author's
//! folders.

use symphonia::core::checksum::Crc32;
use symphonia::core::io::Monitor;

/// `None` unless it is MP3, AAC, Vorbis, Opus or FLAC, which every browser decodes, and holds nothing but sound.
pub fn for_browser(mut bytes: &[u8]) -> Option<Vec<u8>> {
    while let [b'I', b'D', b'3', _, _, _, a, b, c, d, ..] = *bytes {
        bytes = bytes.get(10 + [a, b, c, d].into_iter().fold(0, |length, bits| length << 7 | usize::from(bits))..)?;
    }
    let bytes = without_closing_tags(bytes)?;
    match *bytes {
        // Of MPEG's layers, browsers have only the third, and AAC, which counts as none.
        [0xff, second @ 0xe0..=0xff, ..] if second & 0b100 == 0 => Some(bytes.to_vec()),
        [b'f', b'L', b'a', b'C', ..] => flac(bytes),
        [b'O', b'g', b'g', b'S', ..] => ogg(bytes),
        [_, _, _, _, b'f', b't', b'y', b'p', ..] if bytes.windows(4).any(|name| name == b"mp4a") => {
            let mut kept = bytes.to_vec();
            blank_mp4_tags(&mut kept)?;
            Some(kept)
        }
        _ => None,
    }
}

/// A file may end with an APE tag, and then with one of ID3's first version.
fn without_closing_tags(mut bytes: &[u8]) -> Option<&[u8]> {
    if let Some((sound, [b'T', b'A', b'G', ..])) = bytes.split_last_chunk::<128>() {
        bytes = sound;
    }
    let Some(footer) = bytes.last_chunk::<32>().filter(|footer| footer.starts_with(b"APETAGEX")) else {
        return Some(bytes);
    };
    let header_length = if footer[23] & 0x80 == 0 { 0 } else { footer.len() };
    let length = u32::from_le_bytes(*footer[12..].first_chunk()?) as usize + header_length;
    bytes.get(..bytes.len().checked_sub(length)?)
}

/// Only the first block, which describes the stream, is kept.
fn flac(bytes: &[u8]) -> Option<Vec<u8>> {
    const IS_LAST: u8 = 0x80;
    const FIRST_BLOCK_END: usize = 42;
    let mut frames = &bytes[4..];
    loop {
        let [kind, high, middle, low] = *frames.first_chunk()?;
        frames = frames.get(4 + u32::from_be_bytes([0, high, middle, low]) as usize..)?;
        if kind & IS_LAST != 0 {
            let mut kept = [bytes.get(..FIRST_BLOCK_END)?, frames].concat();
            kept[4] |= IS_LAST;
            return Some(kept);
        }
    }
}

/// The second packet holds the tags. It is overwritten with an empty list of the same length, so the pages stay.
fn ogg(bytes: &[u8]) -> Option<Vec<u8>> {
    const HEADER_LENGTH: usize = 27;
    let no_tags: &[u8] = match bytes.get(28..35)? {
        b"\x01vorbis" => b"\x03vorbis\0\0\0\0\0\0\0\0\x01",
        b"OpusHea" => b"OpusTags",
        _ => return None,
    };
    let (mut kept, mut no_tags, mut packets) = (bytes.to_vec(), no_tags.iter(), 0);
    let mut rest = &mut kept[..];
    while !rest.is_empty() {
        let lengths = rest.get(HEADER_LENGTH..HEADER_LENGTH + usize::from(*rest.get(HEADER_LENGTH - 1)?))?.to_vec();
        // Another stream has tags of its own, and may be a video.
        if rest[14..18] != bytes[14..18] {
            return None;
        }
        let mut end = HEADER_LENGTH + lengths.len();
        for length in lengths.into_iter().map(usize::from) {
            let segment = rest.get_mut(end..end + length)?;
            if packets == 1 {
                segment.fill_with(|| no_tags.next().copied().unwrap_or(0));
            }
            packets += usize::from(length < 255);
            end += length;
        }
        let (page, after) = rest.split_at_mut(end);
        let mut checksum = Crc32::new(0);
        page[22..26].fill(0);
        checksum.process_buf_bytes(page);
        page[22..26].copy_from_slice(&checksum.crc().to_le_bytes());
        rest = after;
    }
    Some(kept)
}

/// Boxes are emptied where they are, since the index counts bytes from the file's start.
fn blank_mp4_tags(mut rest: &mut [u8]) -> Option<()> {
    while !rest.is_empty() {
        let (header_length, length) = match u32::from_be_bytes(*rest.first_chunk()?) {
            0 => (8, rest.len()),
            1 => (16, u64::from_be_bytes(*rest.get(8..)?.first_chunk()?) as usize),
            length => (8, length as usize),
        };
        let (whole, after) = rest.split_at_mut_checked(length)?;
        let (header, content) = whole.split_at_mut_checked(header_length)?;
        match &header[4..8] {
            b"moov" | b"trak" | b"mdia" => blank_mp4_tags(content)?,
            b"hdlr" if content.get(8..12)? != b"soun" => return None,
            // We play the silence that the edit list has browsers skip.
            b"edts" | b"udta" | b"meta" | b"uuid" | b"free" | b"skip" => {
                header[4..8].copy_from_slice(b"free");
                content.fill(0);
            }
            _ => {}
        }
        rest = after;
    }
    Some(())
}
