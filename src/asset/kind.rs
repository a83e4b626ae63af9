//! Tells images, sounds and videos apart by their first bytes, and else by their extension.

use std::io::Read;
use std::path::Path;

use image::ImageFormat;

use super::container;
use crate::files::Blobs;
use crate::project::Dimension;

const SOUND_EXTENSIONS: [&str; 22] = [
    "wav", "mp3", "ogg", "oga", "flac", "m4a", "aac", "aif", "aiff", "aifc", "opus", "mka", "weba", "m4b", "wma",
    "caf", "ac3", "eac3", "mp2", "au", "wv", "w64",
];
const VIDEO_EXTENSIONS: [&str; 20] = [
    "mp4", "m4v", "mov", "mkv", "webm", "avi", "ogv", "mpg", "mpeg", "ts", "mts", "m2ts", "vob", "3gp", "wmv", "flv",
    "mxf", "y4m", "nut", "ivf",
];
/// Enough for three packets of an MPEG transport stream.
const HEAD_BYTES: u64 = 512;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MediaKind {
    Image,
    Sound,
    /// A container, which may turn out to hold only sound.
    Video,
}

/// The first bytes of a file, or none if it cannot be read.
pub(super) fn head(path: &Path) -> Vec<u8> {
    let mut head = Vec::new();
    // Opening a pipe would block.
    if path.is_file() {
        let _ = std::fs::File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
    }
    head
}

impl MediaKind {
    pub fn of_file(path: &Path) -> Self {
        Self::of(&head(path), path)
    }

    pub(super) fn of(head: &[u8], name: &Path) -> Self {
        let extension = extension(name);
        if image::guess_format(head).is_ok_and(|format| format.reading_enabled()) || container::is_ktx_or_dds(head) {
            Self::Image
        } else if is_sound(head) || SOUND_EXTENSIONS.contains(&&*extension) {
            Self::Sound
        } else if VIDEO_EXTENSIONS.contains(&&*extension) || is_container(head, name) {
            Self::Video
        } else {
            Self::Image
        }
    }
}

fn extension(name: &Path) -> String {
    name.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn is_named_as_image_or_video(name: &Path) -> bool {
    let extension = extension(name);
    ImageFormat::from_extension(&extension).is_some()
        || ["ktx", "ktx2"].contains(&&*extension)
        || VIDEO_EXTENSIONS.contains(&&*extension)
}

/// The dimension of an image file, and whether it holds floating-point light. Loading it reports what is wrong with it.
pub fn describe(path: &Path, blobs: &mut Blobs) -> (Dimension, bool) {
    let head = head(path);
    if container::is_ktx_or_dds(&head)
        && let Ok(bytes) = blobs.read(path)
        && let Ok(layout) = container::Layout::of(&bytes)
    {
        return (layout.dimension, layout.is_hdr);
    }
    (Dimension::Flat, matches!(image::guess_format(&head), Ok(ImageFormat::Hdr | ImageFormat::OpenExr)))
}

fn has(head: &[u8], at: usize, signature: &[u8]) -> bool {
    head.get(at..).is_some_and(|rest| rest.starts_with(signature))
}

/// An MP3 or AAC frame starts with eleven set bits. So does UTF-16's byte order mark.
fn is_mpeg_audio(head: &[u8]) -> bool {
    matches!(head, [0xff, 0xe0..=0xfd, ..])
}

fn is_sound(head: &[u8]) -> bool {
    let starts: [&[u8]; 7] = [b"ID3", b"fLaC", b"caff", b".snd", b"wvpk", b"#!AMR", b"\x0b\x77"];
    starts.iter().any(|signature| head.starts_with(signature))
        || [&b"WAVE"[..], b"AIFF", b"AIFC", b"M4A "].iter().any(|signature| has(head, 8, signature))
        || [&b"OpusHead"[..], b"\x01vorbis", b"\x7fFLAC"]
            .iter()
            .any(|codec| has(head, 0, b"OggS") && has(head, 28, codec))
        || is_mpeg_audio(head)
}

pub(super) fn is_animated_avif(head: &[u8]) -> bool {
    has(head, 4, b"ftypavis")
}

/// Whether it can hold a video.
pub(super) fn is_container(head: &[u8], name: &Path) -> bool {
    let starts: [&[u8]; 10] = [
        b"\x1a\x45\xdf\xa3",
        b"OggS",
        b"FLV\x01",
        b"\x30\x26\xb2\x75",
        b"\0\0\x01\xba",
        b"\0\0\x01\xb3",
        b"\x06\x0e\x2b\x34",
        b"YUV4MPEG2",
        b"nut/",
        b"DKIF",
    ];
    // HEIF and AVIF photos have MP4's container, and ffmpeg would give one tile of them.
    let is_photo = [b"heic", b"heix", b"mif1", b"msf1", b"avif"].iter().any(|brand| has(head, 8, *brand));
    // TGA has no signature, so its pixels could pass for the one byte that marks a transport stream's packets.
    let is_transport_stream = [0, 188, 376].iter().all(|&at| has(head, at, b"\x47"))
        && ImageFormat::from_path(name).ok() != Some(ImageFormat::Tga);
    starts.iter().any(|signature| head.starts_with(signature))
        || (has(head, 4, b"ftyp") && !is_photo)
        || has(head, 8, b"AVI ")
        || is_transport_stream
}

/// Whether it is a sound in a container that can be read without ffmpeg.
pub(super) fn is_common_sound(head: &[u8], name: &Path) -> bool {
    let starts: [&[u8]; 6] = [b"ID3", b"fLaC", b"RIFF", b"FORM", b"OggS", b"\x1a\x45\xdf\xa3"];
    // Streams of bare frames may have been cut in the middle of one.
    let is_cut = ["mp3", "aac"].iter().any(|bare| name.extension().is_some_and(|own| own.eq_ignore_ascii_case(bare)))
        && !is_sound(head)
        && !is_container(head, name);
    starts.iter().any(|signature| head.starts_with(signature)) || has(head, 4, b"ftyp") || is_mpeg_audio(head) || is_cut
}
