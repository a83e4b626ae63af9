//! When each frame of a video is shown, from the time stamps of its packets.

/// A packet of the video stream. Times are in seconds.
#[derive(Clone, Copy, Default)]
pub struct Packet {
    /// When it is shown, and when it is decoded. AVI and MPEG program streams leave out the first.
    pub pts: Option<f64>,
    pub dts: Option<f64>,
    pub duration: Option<f64>,
    pub is_key: bool,
    /// An edit list has cut it out.
    pub is_discarded: bool,
}

/// What the stream says of itself.
pub struct Stream {
    /// The unit of its time stamps.
    pub tick: f64,
    pub fps: Option<f64>,
    /// When it ends, if the container knows that.
    pub end: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stamps {
    Presentation,
    /// They are ahead of the decoded frames' stamps by the decoder's delay.
    Decoding,
    /// The stamps are missing or start again, as in files that were joined. Frames are known by their number.
    Counted,
}

pub struct Timing {
    pub kind: Stamps,
    /// The stamp of each frame, in order. Never empty.
    pub stamps: Vec<f64>,
    /// When each is shown, from 0.
    pub starts: Vec<f64>,
    pub seconds: f64,
    /// The stamp of each key frame, and when it is decoded.
    keys: Vec<(f64, f64)>,
    /// How far a stamp may have been rounded up.
    pub rounding: f64,
}

/// A unit up to this long is a clock, as Matroska's milliseconds are. A longer one counts whole frames.
const LONGEST_CLOCK_TICK: f64 = 0.002;

impl Timing {
    /// `None` if there is no frame.
    pub fn of(packets: &[Packet], stream: &Stream) -> Option<Self> {
        // What comes before the first key frame cannot be decoded.
        let packets = &packets[packets.iter().position(|packet| packet.is_key).unwrap_or(0)..];
        let usual = stream.fps.map_or(0.04, f64::recip);
        let has_pts = packets.iter().all(|packet| packet.pts.is_some());
        let mut frames = Vec::with_capacity(packets.len());
        let (mut keys, mut shift, mut is_broken) = (Vec::new(), 0.0, false);
        let (mut last_dts, mut end, mut part_start) = (f64::MIN, 0.0f64, None);
        for packet in packets {
            let given = if has_pts { packet.pts } else { packet.dts };
            let goes_back = packet.is_key && packet.dts.is_some_and(|dts| dts < last_dts);
            if goes_back {
                shift = end - given.unwrap_or(0.0);
                part_start = None;
            }
            is_broken |= goes_back;
            last_dts = packet.dts.unwrap_or(last_dts);
            let stamp = given.map_or(end, |given| given + shift);
            let duration = packet.duration.filter(|&duration| duration > 0.0).unwrap_or(usual);
            end = if frames.is_empty() { stamp + duration } else { end.max(stamp + duration) };
            if packet.is_key {
                keys.push((stamp, packet.dts.unwrap_or(stamp)));
            }
            // Frames that are shown before the first key frame need one that came before it.
            if !packet.is_discarded && stamp >= *part_start.get_or_insert(stamp) {
                frames.push((stamp, duration));
            }
        }
        frames.sort_by(|a, b| a.0.total_cmp(&b.0));
        frames.dedup_by_key(|frame| frame.0);
        let &(first, _) = frames.first()?;
        let &(last, last_duration) = frames.last()?;
        let end = stream.end.filter(|&end| end > last + stream.tick).unwrap_or(last + last_duration);

        // Stamps in milliseconds only come near a steady rate, and the error would grow with each loop.
        let tick = if stream.tick <= LONGEST_CLOCK_TICK { stream.tick } else { 0.0 };
        let snap = |time: f64, slack: f64| {
            let steady = (time / usual).round() * usual;
            if (steady - time).abs() <= slack { steady } else { time }
        };
        let starts = frames.iter().map(|&(stamp, _)| snap(stamp - first, tick)).collect();
        let kind = if is_broken || packets.iter().all(|packet| packet.pts.or(packet.dts).is_none()) {
            Stamps::Counted
        } else if has_pts {
            Stamps::Presentation
        } else {
            Stamps::Decoding
        };
        let stamps = if kind == Stamps::Counted {
            keys.clear();
            (0..frames.len()).map(|number| number as f64).collect()
        } else {
            frames.iter().map(|&(stamp, _)| stamp).collect()
        };
        let seconds = snap(end - first, 2.0 * tick).max(1e-6);
        Some(Self { kind, stamps, starts, seconds, keys, rounding: tick / 2.0 })
    }

    pub fn index_at(&self, time: f64) -> usize {
        let time = (time + self.rounding).rem_euclid(self.seconds);
        self.starts.partition_point(|&start| start <= time).saturating_sub(1)
    }

    /// The stamp and the decoding time of the key frame that frame `index` needs. `None` for the first one.
    pub fn key_before(&self, index: usize) -> Option<(f64, f64)> {
        let count = self.keys.partition_point(|&(stamp, _)| stamp <= self.stamps[index]);
        (count > 1).then(|| self.keys[count - 1])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn stamps_in_milliseconds_give_each_frame_its_time_in_every_loop(
            fps in prop::sample::select(vec![24000.0 / 1001.0, 25.0, 30.0, 60.0, 144.0f64]),
            start in 0.0..100.0f64,
            kept in prop::collection::btree_set(1..200u32, 0..40),
            turn in 0..500u32,
        ) {
            let numbers: Vec<_> = [0].into_iter().chain(kept).collect();
            let packet = |&number: &u32| Packet {
                pts: Some(((start + f64::from(number) / fps) * 1000.0).round() / 1000.0),
                duration: Some((1000.0 / fps).floor() / 1000.0),
                is_key: number == 0,
                ..Packet::default()
            };
            let mut packets: Vec<_> = numbers.iter().map(packet).collect();
            // B-frames are stored after the frame that follows them.
            packets[1..].chunks_mut(3).for_each(<[_]>::reverse);
            let timing = Timing::of(&packets, &Stream { tick: 0.001, fps: Some(fps), end: None }).unwrap();
            let length = numbers[numbers.len() - 1] + 1;
            for frame in 0..length {
                let expected = numbers.iter().rposition(|&number| number <= frame).unwrap();
                prop_assert_eq!(timing.index_at(f64::from(turn * length + frame) / fps), expected);
            }
        }
    }
}
