//! Image files as a page holds them: with their own compression, and without their metadata, which may name the
//! author's folders.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{ImageDecoder, ImageFormat, ImageReader};

/// `None` unless browsers decode it as we do. With `turns`, it is to be turned as its EXIF data says.
pub fn for_browser(bytes: &[u8], turns: bool) -> Option<Vec<u8>> {
    let format = image::guess_format(bytes).ok()?;
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().ok()?;
    let orientation = if turns { decoder.orientation().ok()? } else { Orientation::NoTransforms };
    match format {
        ImageFormat::Jpeg => jpeg(bytes, orientation),
        ImageFormat::Png if orientation == Orientation::NoTransforms => png(bytes),
        ImageFormat::WebP if orientation == Orientation::NoTransforms => webp(bytes),
        _ => None,
    }
}

fn png(bytes: &[u8]) -> Option<Vec<u8>> {
    let (signature, mut rest) = bytes.split_at_checked(8)?;
    let mut kept = signature.to_vec();
    loop {
        let (chunk, after) = rest.split_at_checked(12 + u32::from_be_bytes(*rest.first_chunk()?) as usize)?;
        match &chunk[4..8] {
            b"IHDR" | b"PLTE" | b"tRNS" | b"IDAT" => kept.extend_from_slice(chunk),
            b"IEND" => return Some([&kept[..], chunk].concat()),
            _ => {}
        }
        rest = after;
    }
}

fn jpeg(bytes: &[u8], orientation: Orientation) -> Option<Vec<u8>> {
    const START_OF_SCAN: u8 = 0xda;
    const END: [u8; 2] = [0xff, 0xd9];
    let (start, mut rest) = bytes.split_at_checked(2)?;
    let mut kept = start.to_vec();
    if orientation != Orientation::NoTransforms {
        // An EXIF segment with this one tag.
        kept.extend(b"\xff\xe1\0\x22Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0");
        kept.extend([orientation.to_exif(), 0, 0, 0, 0, 0, 0]);
    }
    loop {
        let [0xff, marker @ 0xc0..=0xfe, high, low, ..] = *rest else { return None };
        let (segment, after) = rest.split_at_checked(2 + usize::from(u16::from_be_bytes([high, low])))?;
        match marker {
            // Browsers disagree about four channels, which are CMYK.
            0xc0..=0xc2 if segment.get(9) == Some(&4) => return None,
            // Of the application segments, only JFIF's and Adobe's say how colours are coded.
            0xe1..=0xed | 0xef | 0xfe => {}
            START_OF_SCAN => {
                let length = rest.windows(2).position(|pair| pair == END)? + END.len();
                return Some([&kept[..], &rest[..length]].concat());
            }
            _ => kept.extend_from_slice(segment),
        }
        rest = after;
    }
}

fn webp(bytes: &[u8]) -> Option<Vec<u8>> {
    const ALPHA_FLAG: u8 = 0x10;
    let (header, mut rest) = bytes.split_at_checked(12)?;
    let mut kept = header.to_vec();
    while let Some(&[_, _, _, _, a, b, c, d]) = rest.first_chunk() {
        let length = (u32::from_le_bytes([a, b, c, d]) as usize).next_multiple_of(2);
        let (chunk, after) = rest.split_at_checked(8 + length)?;
        match &chunk[..4] {
            b"VP8 " | b"VP8L" | b"ALPH" => kept.extend_from_slice(chunk),
            b"VP8X" => kept.extend([&chunk[..8], &[chunk.get(8)? & ALPHA_FLAG], &chunk[9..]].concat()),
            b"ANIM" => return None,
            _ => {}
        }
        rest = after;
    }
    let length = kept.len() as u32 - 8;
    kept[4..8].copy_from_slice(&length.to_le_bytes());
    Some(kept)
}
