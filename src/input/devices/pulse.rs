//! Sound through a PulseAudio or PipeWire server. Each stream has a connection and a thread of its own.

use std::io::{BufReader, ErrorKind, Read};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::Duration;

use pulseaudio::protocol::stream::{BufferAttr, StreamFlags};
use pulseaudio::protocol::{self, ChannelMap, Command, CommandReply, Prop, Props, ProtocolError, PulseError};

use super::{Backend, Failure, Fill, Format, Receive, Stream};
use crate::asset::SAMPLE_RATE;

/// The server converts to and from what its devices take.
const FORMAT: Format = Format { rate: SAMPLE_RATE, channels: 2 };
const FRAME_BYTES: u32 = (FORMAT.channels * size_of::<f32>()) as u32;
const SAMPLE_SPEC: protocol::SampleSpec = protocol::SampleSpec {
    format: protocol::SampleFormat::Float32Le,
    channels: FORMAT.channels as u8,
    sample_rate: FORMAT.rate,
};
/// A twentieth of a second is queued for playing, and a hundredth is recorded at a time.
const QUEUED_BYTES: u32 = FORMAT.rate / 20 * FRAME_BYTES;
const FRAGMENT_BYTES: u32 = FORMAT.rate / 100 * FRAME_BYTES;
const COOKIE_BYTES: usize = 256;
/// The channel that carries commands and not samples.
const COMMANDS: u32 = u32::MAX;
/// A server may be started by the connection itself, which takes a moment.
const REPLY_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Server {
    path: PathBuf,
    socket: BufReader<UnixStream>,
    version: u16,
}

/// Dropping it ends the stream and its thread.
struct Connection(UnixStream);

impl Drop for Connection {
    fn drop(&mut self) {
        let _ = self.0.shutdown(Shutdown::Both);
    }
}

/// Where PulseAudio's own clients look.
fn socket_path() -> Result<PathBuf, String> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    if let Some(list) = variable("PULSE_SERVER") {
        let list = list.to_string_lossy();
        let mut addresses = list.split_whitespace().map(|address| address.rsplit("unix:").next().unwrap_or(address));
        let local = addresses.find(|address| address.starts_with('/'));
        return local.map(PathBuf::from).ok_or("PULSE_SERVER names no sound server on this machine".into());
    }
    let folder = variable("PULSE_RUNTIME_PATH").map(PathBuf::from);
    let folder = folder.or_else(|| Some(PathBuf::from(variable("XDG_RUNTIME_DIR")?).join("pulse")));
    Ok(folder.ok_or("there is no sound server, as XDG_RUNTIME_DIR is not set")?.join("native"))
}

fn explain(error: ProtocolError) -> String {
    match error {
        ProtocolError::Io(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
            "the sound server does not answer".into()
        }
        ProtocolError::Io(_) => "the sound server has gone".into(),
        ProtocolError::ServerError(PulseError::AccessDenied) => "the sound server does not let shaderpad in".into(),
        ProtocolError::ServerError(PulseError::NoEntity | PulseError::Killed) => {
            "the sound server has no such device".into()
        }
        other => format!("the sound server failed ({other})"),
    }
}

fn named(property: Prop) -> Props {
    let mut properties = Props::new();
    properties.set(property, c"shaderpad");
    properties
}

/// The samples of a recording, or a command.
enum Message {
    Samples(Vec<u8>),
    /// For so many more bytes to play.
    Request(u32),
    Other,
}

impl Server {
    pub fn connect() -> Result<Self, String> {
        let path = socket_path()?;
        let socket = UnixStream::connect(&path).map_err(|error| match error.kind() {
            ErrorKind::NotFound | ErrorKind::ConnectionRefused => {
                format!("there is no sound server at {}", path.display())
            }
            _ => format!("cannot reach the sound server at {} ({error})", path.display()),
        })?;
        Ok(Self { path, socket: BufReader::new(socket), version: protocol::MAX_VERSION })
    }

    fn ask<Reply: CommandReply>(&mut self, command: Command) -> Result<Reply, ProtocolError> {
        protocol::write_command_message(self.socket.get_mut(), 0, &command, self.version)?;
        let descriptor = protocol::read_descriptor(&mut self.socket)?;
        // A reply is read whole first, as it may have more fields than are known here.
        let mut message = Vec::new();
        protocol::write_descriptor(&mut message, &descriptor)?;
        message.extend(self.payload(descriptor)?);
        Ok(protocol::read_reply_message(&mut &message[..], self.version)?.1)
    }

    fn payload(&mut self, descriptor: protocol::Descriptor) -> Result<Vec<u8>, ProtocolError> {
        let mut bytes = Vec::new();
        self.socket.by_ref().take(descriptor.length.into()).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Logs in, and makes the stream.
    fn open<Reply: CommandReply>(&mut self, create_stream: Command) -> Result<Reply, ProtocolError> {
        self.socket.get_ref().set_read_timeout(Some(REPLY_TIMEOUT))?;
        // A server that goes by the user's id still wants a cookie of the right length.
        let mut cookie =
            pulseaudio::cookie_path_from_env().and_then(|path| std::fs::read(path).ok()).unwrap_or_default();
        cookie.resize(COOKIE_BYTES, 0);
        let login = protocol::AuthParams { version: self.version, supports_shm: false, supports_memfd: false, cookie };
        self.version = self.ask::<protocol::AuthReply>(Command::Auth(login))?.version.min(protocol::MAX_VERSION);
        self.ask::<protocol::SetClientNameReply>(Command::SetClientName(named(Prop::ApplicationName)))?;
        let reply = self.ask(create_stream)?;
        self.socket.get_ref().set_read_timeout(None)?;
        Ok(reply)
    }

    fn receive(&mut self) -> Result<Message, ProtocolError> {
        let descriptor = protocol::read_descriptor(&mut self.socket)?;
        let payload = self.payload(descriptor)?;
        if descriptor.channel != COMMANDS {
            return Ok(Message::Samples(payload));
        }
        match Command::read_tag_prefixed(&mut &payload[..], self.version) {
            Ok((_, Command::Request(request))) => Ok(Message::Request(request.length)),
            Ok((_, Command::PlaybackStreamKilled(_) | Command::RecordStreamKilled(_))) => {
                Err(ProtocolError::ServerError(PulseError::Killed))
            }
            _ => Ok(Message::Other),
        }
    }

    fn keep_playing(&mut self, mut fill: Fill) -> Result<(), ProtocolError> {
        let stream: protocol::CreatePlaybackStreamReply =
            self.open(Command::CreatePlaybackStream(protocol::PlaybackStreamParams {
                sample_spec: SAMPLE_SPEC,
                channel_map: ChannelMap::stereo(),
                buffer_attr: BufferAttr { target_length: QUEUED_BYTES, ..Default::default() },
                flags: StreamFlags { adjust_latency: true, ..Default::default() },
                props: named(Prop::MediaName),
                ..Default::default()
            }))?;
        let (mut wanted, mut samples) = (stream.requested_bytes, Vec::new());
        loop {
            let frames = wanted.min(protocol::MAX_MEMBLOCKQ_LENGTH as u32) / FRAME_BYTES;
            if frames > 0 {
                let queued = stream.buffer_attr.target_length.saturating_sub(wanted) / FRAME_BYTES;
                samples.resize(frames as usize * FORMAT.channels, 0.0);
                fill(&mut samples, FORMAT, f64::from(queued) / f64::from(FORMAT.rate));
                let bytes: Vec<u8> = samples.iter().flat_map(|sample| sample.to_le_bytes()).collect();
                protocol::write_memblock(self.socket.get_mut(), stream.channel, &bytes, 0)?;
                wanted -= frames * FRAME_BYTES;
            }
            if let Message::Request(more) = self.receive()? {
                wanted = wanted.saturating_add(more);
            }
        }
    }

    fn keep_recording(&mut self, mut receive: Receive) -> Result<(), ProtocolError> {
        loop {
            if let Message::Samples(bytes) = self.receive()? {
                let samples: Vec<_> = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
                receive(&samples, FORMAT);
            }
        }
    }

    fn spawn(
        mut self,
        failure: Failure,
        run: impl FnOnce(&mut Self) -> Result<(), ProtocolError> + Send + 'static,
    ) -> Result<Stream, String> {
        let connection = Connection(self.socket.get_ref().try_clone().map_err(|error| error.to_string())?);
        std::thread::spawn(move || run(&mut self).map_err(|error| failure.set(explain(error))));
        Ok(Box::new(connection))
    }
}

impl Backend for Server {
    fn name(&self) -> String {
        format!("the sound server at {}", self.path.display())
    }

    /// The window calls this, so it waits for nothing.
    fn play(self: Box<Self>, fill: Fill, failure: Failure) -> Result<Stream, String> {
        self.spawn(failure, |server| server.keep_playing(fill))
    }

    fn record(mut self: Box<Self>, receive: Receive, failure: Failure) -> Result<Stream, String> {
        let create = Command::CreateRecordStream(protocol::RecordStreamParams {
            sample_spec: SAMPLE_SPEC,
            channel_map: ChannelMap::stereo(),
            buffer_attr: BufferAttr { fragment_size: FRAGMENT_BYTES, ..Default::default() },
            flags: StreamFlags { adjust_latency: true, ..Default::default() },
            props: named(Prop::MediaName),
            ..Default::default()
        });
        self.open::<protocol::CreateRecordStreamReply>(create).map_err(explain)?;
        self.spawn(failure, |server| server.keep_recording(receive))
    }
}
