//! DirectDraw Surface files.

use ddsfile::{Caps2, D3D10ResourceDimension, Dds, DxgiFormat, FourCC, MiscFlag, PixelFormat, PixelFormatFlags};
use glam::uvec2;

use super::encoding::{Channel, Encoding};
use super::{Layout, Levels, extent, unsupported};
use crate::asset::texels::damaged;
use crate::project::Dimension;

pub const SIGNATURE: &[u8] = b"DDS \x7c\0\0\0";
/// With Direct3D 10's addition.
const LONGEST_HEADER: usize = 148;

/// The headers, and the bytes after them. The library would copy those.
fn open(bytes: &[u8]) -> Result<(Dds, &[u8]), String> {
    let head = &bytes[..bytes.len().min(LONGEST_HEADER)];
    let dds = Dds::read(head).map_err(damaged)?;
    let data = &bytes[head.len() - dds.data.len()..];
    Ok((dds, data))
}

pub fn layout(bytes: &[u8]) -> Result<Layout, String> {
    let (dds, _) = open(bytes)?;
    let (header, newer) = (&dds.header, dds.header10.as_ref());
    let is_cube = header.caps2.contains(Caps2::CUBEMAP);
    if is_cube && newer.is_none() && !header.caps2.contains(Caps2::CUBEMAP_ALLFACES) {
        return Err("it is a cube map that lacks some of its faces".into());
    }
    let is_cube = is_cube || newer.is_some_and(|newer| newer.misc_flag.contains(MiscFlag::TEXTURECUBE));
    let is_volume = header.caps2.contains(Caps2::VOLUME)
        || newer.is_some_and(|newer| newer.resource_dimension == D3D10ResourceDimension::Texture3D);
    let depth = if is_volume { dds.get_depth().max(1) } else { 0 };
    let layers = newer.map(|newer| newer.array_size).filter(|&layers| layers > 1).unwrap_or(0);
    let (size, dimension) = extent(uvec2(header.width, header.height), depth, layers, is_cube)?;
    let encoding = encoding(&dds)?;
    Ok(Layout {
        size,
        dimension,
        levels: header.mip_map_count.unwrap_or(1).max(1),
        is_hdr: encoding.is_hdr(),
        pixel_bytes: encoding.decoded_pixel_bytes(),
    })
}

/// A face or a layer is followed by its own smaller levels. A volume's level holds all of its slices.
pub fn levels(bytes: &[u8], layout: &Layout) -> Result<Levels, String> {
    let (dds, mut data) = open(bytes)?;
    let encoding = encoding(&dds)?;
    let is_volume = layout.dimension == Dimension::Volume;
    let mut levels = vec![Vec::new(); layout.levels as usize];
    for _ in 0..if is_volume { 1 } else { layout.size.z } {
        for (images, level) in levels.iter_mut().zip(0..) {
            let size = layout.level_size(level);
            for _ in 0..if is_volume { size.z } else { 1 } {
                images.push(encoding.take(&mut data, size.truncate())?);
            }
        }
    }
    Ok(levels)
}

fn encoding(dds: &Dds) -> Result<Encoding, String> {
    match (&dds.header10, &dds.header.spf.fourcc) {
        (Some(newer), _) => of_dxgi(newer.dxgi_format),
        (None, Some(FourCC(code))) => of_code(*code),
        (None, None) => of_masks(&dds.header.spf),
    }
}

fn of_masks(format: &PixelFormat) -> Result<Encoding, String> {
    let bits = format.rgb_bit_count.unwrap_or(8);
    let alpha = format.a_bit_mask.unwrap_or(0);
    let kinds = PixelFormatFlags::RGB | PixelFormatFlags::LUMINANCE | PixelFormatFlags::ALPHA;
    if ![8, 16, 24, 32].contains(&bits) || !format.flags.intersects(kinds) {
        return Err(unsupported(format.flags));
    }
    let [red, green, blue] = if format.flags.contains(PixelFormatFlags::LUMINANCE) {
        [u32::MAX >> (32 - bits) & !alpha; 3]
    } else {
        [format.r_bit_mask, format.g_bit_mask, format.b_bit_mask].map(Option::unwrap_or_default)
    };
    Ok(Encoding::Packed(bits as usize / 8, [red, green, blue, alpha]))
}

fn of_code(code: u32) -> Result<Encoding, String> {
    const BC5U: u32 = u32::from_le_bytes(*b"BC5U");
    Ok(match code {
        FourCC::DXT1 => Encoding::Bc1 { has_alpha: true },
        FourCC::DXT2 | FourCC::DXT3 => Encoding::Bc2,
        FourCC::DXT4 | FourCC::DXT5 => Encoding::Bc3,
        FourCC::ATI1 | FourCC::BC4_UNORM => Encoding::Bc4 { is_signed: false },
        FourCC::BC4_SNORM => Encoding::Bc4 { is_signed: true },
        FourCC::ATI2 | BC5U => Encoding::Bc5 { is_signed: false },
        FourCC::BC5_SNORM => Encoding::Bc5 { is_signed: true },
        FourCC::A16B16G16R16 => Encoding::Channels(4, Channel::Unorm16),
        FourCC::Q16W16V16U16 => Encoding::Channels(4, Channel::Snorm16),
        FourCC::R16F => Encoding::Channels(1, Channel::F16),
        FourCC::G16R16F => Encoding::Channels(2, Channel::F16),
        FourCC::A16B16G16R16F => Encoding::Channels(4, Channel::F16),
        FourCC::R32F => Encoding::Channels(1, Channel::F32),
        FourCC::G32R32F => Encoding::Channels(2, Channel::F32),
        FourCC::A32B32G32R32F => Encoding::Channels(4, Channel::F32),
        _ => return Err(unsupported(String::from_utf8_lossy(&code.to_le_bytes()))),
    })
}

fn of_dxgi(format: DxgiFormat) -> Result<Encoding, String> {
    use DxgiFormat as F;
    Ok(match format {
        F::R8_UNorm => Encoding::R8,
        F::A8_UNorm => Encoding::Packed(1, [0, 0, 0, 0xff]),
        F::R8G8_UNorm => Encoding::RG8,
        F::R8G8B8A8_Typeless | F::R8G8B8A8_UNorm | F::R8G8B8A8_UNorm_sRGB => Encoding::RGBA8,
        F::B8G8R8A8_Typeless | F::B8G8R8A8_UNorm | F::B8G8R8A8_UNorm_sRGB => Encoding::BGRA8,
        F::B8G8R8X8_UNorm | F::B8G8R8X8_UNorm_sRGB => Encoding::Packed(4, [0xff_0000, 0xff00, 0xff, 0]),
        F::R10G10B10A2_UNorm => Encoding::RGB10_A2,
        F::B5G6R5_UNorm => Encoding::RGB565,
        F::B5G5R5A1_UNorm => Encoding::ARGB1555,
        F::B4G4R4A4_UNorm => Encoding::Packed(2, [0xf00, 0xf0, 0xf, 0xf000]),
        F::R8_SNorm => Encoding::Channels(1, Channel::Snorm8),
        F::R8G8_SNorm => Encoding::Channels(2, Channel::Snorm8),
        F::R8G8B8A8_SNorm => Encoding::Channels(4, Channel::Snorm8),
        F::R16_SNorm => Encoding::Channels(1, Channel::Snorm16),
        F::R16G16_SNorm => Encoding::Channels(2, Channel::Snorm16),
        F::R16G16B16A16_SNorm => Encoding::Channels(4, Channel::Snorm16),
        F::R16_UNorm | F::D16_UNorm => Encoding::Channels(1, Channel::Unorm16),
        F::R16G16_UNorm => Encoding::Channels(2, Channel::Unorm16),
        F::R16G16B16A16_UNorm => Encoding::Channels(4, Channel::Unorm16),
        F::R16_Float => Encoding::Channels(1, Channel::F16),
        F::R16G16_Float => Encoding::Channels(2, Channel::F16),
        F::R16G16B16A16_Float => Encoding::Channels(4, Channel::F16),
        F::R32_Float | F::D32_Float => Encoding::Channels(1, Channel::F32),
        F::R32G32_Float => Encoding::Channels(2, Channel::F32),
        F::R32G32B32_Float => Encoding::Channels(3, Channel::F32),
        F::R32G32B32A32_Float => Encoding::Channels(4, Channel::F32),
        F::R11G11B10_Float => Encoding::R11G11B10,
        F::R9G9B9E5_SharedExp => Encoding::Rgb9E5,
        F::BC1_Typeless | F::BC1_UNorm | F::BC1_UNorm_sRGB => Encoding::Bc1 { has_alpha: true },
        F::BC2_Typeless | F::BC2_UNorm | F::BC2_UNorm_sRGB => Encoding::Bc2,
        F::BC3_Typeless | F::BC3_UNorm | F::BC3_UNorm_sRGB => Encoding::Bc3,
        F::BC4_Typeless | F::BC4_UNorm | F::BC4_SNorm => Encoding::Bc4 { is_signed: format == F::BC4_SNorm },
        F::BC5_Typeless | F::BC5_UNorm | F::BC5_SNorm => Encoding::Bc5 { is_signed: format == F::BC5_SNorm },
        F::BC6H_Typeless | F::BC6H_UF16 | F::BC6H_SF16 => Encoding::Bc6 { is_signed: format == F::BC6H_SF16 },
        F::BC7_Typeless | F::BC7_UNorm | F::BC7_UNorm_sRGB => Encoding::Bc7,
        _ => return Err(unsupported(format)),
    })
}
