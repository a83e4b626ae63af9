//! PNG, JPEG and EXR files, each written as its rows come.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

use glam::UVec2;

use super::{Depth, Format, Rows};

/// libjpeg reads no more.
const MAX_JPEG_SIDE: u32 = 65_500;
const BUFFER_BYTES: usize = 1 << 18;
/// The last of the segments that JPEG leaves to applications.
const JPEG_STAMP_SEGMENT: u8 = 15;
/// A stamp lies within so many bytes of a file's start.
const HEADER_BYTES: u64 = 1024;

/// `stamp` goes into the file as a comment, and says what the picture was drawn from.
pub fn write(format: Format, quality: u8, rows: Rows, stamp: Option<&str>, file: &mut File) -> io::Result<()> {
    let mut file = BufWriter::with_capacity(BUFFER_BYTES, file);
    match format {
        Format::Jpeg => jpeg(rows, quality, stamp, &mut file),
        Format::Exr => exr(rows, stamp, &mut file),
        _ => png(rows, png::Compression::Fast, stamp, &mut file),
    }?;
    file.flush()
}

/// Whether an earlier run has left a whole picture with this stamp. A power cut or a copy can leave less.
pub fn is_finished(path: &Path, format: Format, stamp: &str) -> bool {
    let check = || -> io::Result<bool> {
        let ending: &[u8] = match format {
            Format::Png => b"IEND\xae\x42\x60\x82",
            Format::Jpeg => b"\xff\xd9",
            _ => return Ok(image::open(path).is_ok()),
        };
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        file.seek(SeekFrom::End(-(ending.len() as i64)))?;
        file.read_to_end(&mut bytes).map(|_| bytes == ending)
    };
    has_stamp(path, stamp) && check().unwrap_or(false)
}

pub fn has_stamp(path: &Path, stamp: &str) -> bool {
    let mut header = Vec::new();
    path.is_file()
        && File::open(path).and_then(|file| file.take(HEADER_BYTES).read_to_end(&mut header)).is_ok()
        && header.windows(stamp.len()).any(|run| run == stamp.as_bytes())
}

pub fn png(mut rows: Rows, compression: png::Compression, stamp: Option<&str>, file: impl Write) -> io::Result<()> {
    let (layout, wide) = (rows.layout, rows.layout.depth == Depth::Sixteen);
    let mut encoder = png::Encoder::new(file, layout.size.x, layout.size.y);
    encoder.set_color(if layout.alpha { png::ColorType::Rgba } else { png::ColorType::Rgb });
    encoder.set_depth(if wide { png::BitDepth::Sixteen } else { png::BitDepth::Eight });
    encoder.set_compression(compression);
    if let Some(stamp) = stamp {
        encoder.add_text_chunk("Comment".into(), stamp.into())?;
    }
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer_with_size(BUFFER_BYTES)?;
    for _ in 0..layout.size.y {
        let row = rows.next_packed()?;
        if wide {
            row.as_chunks_mut().0.iter_mut().for_each(|channel| *channel = u16::from_ne_bytes(*channel).to_be_bytes());
        }
        stream.write_all(row)?;
    }
    stream.finish()?;
    Ok(writer.finish()?)
}

/// The encoder asks for each row in turn, and for the last one again to fill its blocks.
struct JpegRows {
    size: UVec2,
    /// With the number of the next row, and the one before it.
    reading: RefCell<(Rows, u16, io::Result<Vec<u8>>)>,
}

impl jpeg_encoder::ImageBuffer for &JpegRows {
    fn get_jpeg_color_type(&self) -> jpeg_encoder::JpegColorType {
        jpeg_encoder::JpegColorType::Ycbcr
    }

    fn width(&self) -> u16 {
        self.size.x as u16
    }

    fn height(&self) -> u16 {
        self.size.y as u16
    }

    fn fill_buffers(&self, y: u16, [lumas, blues, reds, _]: &mut [Vec<u8>; 4]) {
        let (rows, next, row) = &mut *self.reading.borrow_mut();
        if y == *next {
            *next = y + 1;
            *row = rows.next_rgba().map(|row| row.to_vec());
        }
        let pixels = row.as_deref().unwrap_or_default().as_chunks().0.iter();
        let start = lumas.len();
        for (y, cb, cr) in pixels.map(|&[r, g, b, _]| jpeg_encoder::rgb_to_ycbcr(r, g, b)) {
            lumas.push(y);
            blues.push(cb);
            reds.push(cr);
        }
        [lumas, blues, reds].into_iter().for_each(|buffer| buffer.resize(start + self.size.x as usize, 0));
    }
}

fn jpeg(rows: Rows, quality: u8, stamp: Option<&str>, file: impl Write) -> io::Result<()> {
    if rows.layout.size.max_element() > MAX_JPEG_SIDE {
        return Err(io::Error::other(format!("a JPEG is at most {MAX_JPEG_SIDE} pixels a side; use .png")));
    }
    let rows = JpegRows { size: rows.layout.size, reading: RefCell::new((rows, 0, Ok(Vec::new()))) };
    let mut encoder = jpeg_encoder::Encoder::new(file, quality);
    // Shaders draw thin coloured lines, which chroma subsampling would smear.
    encoder.set_sampling_factor(jpeg_encoder::SamplingFactor::R_4_4_4);
    if let Some(stamp) = stamp {
        encoder.add_app_segment(JPEG_STAMP_SEGMENT, stamp.into()).map_err(io::Error::other)?;
    }
    encoder.encode_image(&rows).map_err(io::Error::other)?;
    rows.reading.into_inner().2.map(drop)
}

fn exr(mut rows: Rows, stamp: Option<&str>, file: impl Write + Seek) -> io::Result<()> {
    use exr::block::writer::ChunksWriter;
    use exr::block::{UncompressedBlock, enumerate_ordered_header_block_indices, lines::LineRefMut};
    use exr::meta::{BlockDescription, header::Header};
    use exr::prelude::{ChannelDescription, Compression, LineOrder, SampleType};

    // The format lists channels in the order of their names.
    let channels = &[("A", 3), ("B", 2), ("G", 1), ("R", 0)][usize::from(!rows.layout.alpha)..];
    let described = channels.iter().map(|&(name, _)| ChannelDescription::named(name, SampleType::F32)).collect();
    let (width, height) = (rows.layout.size.x as usize, rows.layout.size.y as usize);
    let mut header = Header::new("".into(), (width, height), described).with_encoding(
        Compression::ZIP16,
        BlockDescription::ScanLines,
        LineOrder::Increasing,
    );
    header.own_attributes.layer_name = None;
    header.own_attributes.comments = stamp.map(Into::into);
    let written = exr::block::write(file, [header].into_iter().collect(), true, |meta, writer| {
        let mut failure = Ok(());
        let blocks = enumerate_ordered_header_block_indices(&meta.headers).map_while(|(number, index)| {
            let mut pixels = Vec::<[f32; 4]>::new();
            failure = (0..index.pixel_size.y())
                .try_for_each(|_| rows.next_rgba().map(|row| pixels.extend(bytemuck::cast_slice(row))));
            let fill = |line: LineRefMut| {
                let row = &pixels[(line.location.position.y() - index.pixel_position.y()) * width..];
                let channel = channels[line.location.channel].1;
                line.write_samples(|x| row[x][channel]).expect("a line has room for its samples");
            };
            failure.is_ok().then(|| (number, UncompressedBlock::from_lines(&meta.headers[0].channels, index, fill)))
        });
        let mut compressor =
            writer.parallel_blocks_compressor(&meta).ok_or_else(|| io::Error::other("no thread can be started"))?;
        { blocks }.try_for_each(|(number, block)| compressor.add_block_to_compression_queue(number, block))?;
        Ok(failure?)
    });
    written.map_err(io::Error::other)
}
